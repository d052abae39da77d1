"""Gathers rows by vessel through a temporary file, so that an archive may be larger than memory."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from tempfile import TemporaryFile

import numpy as np
import polars as pl

from edge.geo import Floats
from edge.site.model import Site
from edge.tracking.track import LAT, TIME_S, Vessel
from export.archives.recording import Recording, Span
from export.split import vessel_hash

_REPORT_COLUMNS = ("time", "lat", "lon", "sog", "cog", "heading", "status")
# What every reader delivers. A row has an MMSI or else the name of a track.
SCHEMA = pl.Schema(
    {"mmsi": pl.Int64, "track": pl.String, "window": pl.String, "label": pl.String}
    | dict.fromkeys((*_REPORT_COLUMNS, "ship_type", "length_m"), pl.Float64)
)
_WIDTH = len(_REPORT_COLUMNS) + 1  # and the label's number
_BUFFER_ROWS = 1_000_000
_WRITE_ROWS = 20_000  # few enough to stay in the processor's cache


@dataclass(slots=True)
class _Held:
    source: str
    vessel: Vessel = field(default_factory=Vessel)
    pieces: "array[int]" = field(default_factory=lambda: array("q"))  # first row and count, by turns


class RowStore:
    """Rows go in in any order. Memory grows with the number of vessels, not of rows."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._held: dict[int | str, dict[tuple[str, str] | None, _Held]] = {}  # by vessel, then window
        self._labels: dict[str, int] = {}
        # The rows not yet written: whose they are, and their numbers.
        self._buffer: list[pl.DataFrame] = []
        self._values = np.empty((_BUFFER_ROWS, _WIDTH))
        self._buffered = 0
        self._source = ""
        self._written = 0

    def add(self, batch: pl.DataFrame, source: str) -> None:
        for piece in batch.iter_slices(_BUFFER_ROWS):
            if source != self._source or self._buffered + len(piece) > _BUFFER_ROWS:
                self._flush()
            self._source = source
            for label in piece["label"].drop_nulls().unique().sort():
                self._labels.setdefault(label, len(self._labels))
            number = pl.col("label").replace_strict(self._labels, default=-1, return_dtype=pl.Float64)
            values = piece.select(*_REPORT_COLUMNS, number).to_numpy()
            self._values[self._buffered : self._buffered + len(piece)] = values
            self._buffered += len(piece)
            self._buffer.append(piece.select("mmsi", "track", "window", "ship_type", "length_m"))

    def recordings(self, site: Site | None, unplaced: bool = False) -> Iterator[Recording]:
        """Vessels come in the order of a hash, so any first few are a fair sample; windows by their end."""
        self._flush()
        for vessel in sorted(self._held, key=vessel_hash):
            windows = [
                self._recording(vessel, key[1] if key else None, held, site)
                for key, held in self._held[vessel].items()
            ]
            placed = [recording for recording in windows if not np.isnan(recording.reports[0, LAT])]
            wanted = placed or (windows if unplaced else [])
            yield from sorted(wanted, key=lambda recording: recording.reports[-1, TIME_S])

    def close(self) -> None:
        self._file.close()

    def _flush(self) -> None:
        if not self._buffer:
            return
        table, self._buffer, self._buffered = pl.concat(self._buffer), [], 0
        keys = ["mmsi", *(name for name in ("track", "window") if table[name].count())]
        order = table.select(pl.arg_sort_by(keys, maintain_order=True)).to_series().to_numpy()
        for start in range(0, len(order), _WRITE_ROWS):
            self._file.write(self._values.take(order[start : start + _WRITE_ROWS], axis=0).data)
        statics = pl.col("ship_type", "length_m").last(ignore_nulls=True)
        groups = table.group_by(keys).agg(statics, pl.len()).sort(keys)
        nothing = [None] * len(groups)
        names = ("mmsi", "track", "window", "ship_type", "length_m", "len")
        columns = (groups[name].to_list() if name in groups else nothing for name in names)
        for mmsi, track, window, ship_type, length_m, count in zip(*columns, strict=True):
            windows = self._held.setdefault(track if mmsi is None else mmsi, {})
            key = None if window is None else (self._source, window)
            held = windows.get(key) or windows.setdefault(key, _Held(self._source))
            held.pieces.extend((self._written, count))
            held.vessel.ship_type = int(ship_type) if ship_type else held.vessel.ship_type
            held.vessel.length_m = length_m or held.vessel.length_m
            self._written += count

    def _recording(self, vessel: int | str, window: str | None, held: _Held, site: Site | None) -> Recording:
        firsts, counts = held.pieces[::2], held.pieces[1::2]
        rows, filled = np.empty((sum(counts), _WIDTH)), 0
        for first, count in zip(firsts, counts, strict=True):
            self._file.seek(first * _WIDTH * rows.itemsize)
            self._file.readinto(rows[filled : filled + count].data)
            filled += count
        times_s, unplaced = rows[:, TIME_S], np.isnan(rows[:, LAT])
        if (times_s[1:] < times_s[:-1]).any() or unplaced.any():
            order = times_s.argsort(kind="stable")
            rows = rows.take(order if unplaced.all() else order[~unplaced[order]], axis=0)
        spans, fleet = self._spans(rows), len(self._held)
        return Recording(vessel, rows[:, :-1], held.vessel, site, spans, held.source, window, fleet)

    def _spans(self, rows: Floats) -> list[Span]:
        if not self._labels:
            return []
        names, numbers = list(self._labels), rows[:, -1]
        starts = np.flatnonzero(np.diff(numbers, prepend=-2))
        return [
            Span(float(rows[start, TIME_S]), float(rows[end - 1, TIME_S]), names[int(numbers[start])])
            for start, end in zip(starts, [*starts[1:], len(rows)], strict=True)
            if numbers[start] >= 0
        ]
