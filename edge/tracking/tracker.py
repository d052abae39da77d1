"""Reports in, clean tracks out. The station and the making of training data both use this."""

from collections.abc import Sequence

from edge.site.model import Site
from edge.tracking.ais import AisTracks
from edge.tracking.fixes import make_fix
from edge.tracking.radar import RadarTracks
from edge.tracking.table import TrackTable, Update
from edge.tracking.track import Fix, Track
from firmware_bridge.reports import OwnPosition, Position, RadarTarget, Report, Static

_REPLACED_HISTORY_S = 300.0  # what hazards look back on; placing more would hold up the core


class Tracker:
    def __init__(self, site: Site | None = None) -> None:
        self._table = TrackTable(site)
        self._ais = AisTracks(self._table)
        self.radar = RadarTracks(self._table, self._ais)
        self.tracks = self._table.tracks
        self.ended = self._table.ended  # until `expire` takes them
        self.dropped = self._table.dropped

    def hear(self, report: Report) -> Sequence[Update]:
        """The fixes that the report adds, oldest first: none if it is not believed, several after a gap."""
        if isinstance(report, Position):
            return self._ais.hear(report)
        if isinstance(report, RadarTarget):
            return self.radar.hear(report)
        if isinstance(report, Static):
            self._ais.describe(report)
        elif isinstance(report, OwnPosition):
            self.radar.locate_own(report)
        return ()

    def expire(self, now_s: float) -> list[Track]:
        """The tracks that have ended since the last call."""
        return self._table.expire(now_s)

    def end_all(self) -> None:
        self.radar.reset()
        for track in list(self.tracks.values()):
            self._table.end(track)

    def change_site(self, site: Site | None) -> None:
        self._table.site = site
        self.radar.reset()  # its contacts find their tracks again within seconds
        for track in self.tracks.values():
            track.span_m = site.span_m if site else 0.0
            fixes = map(Fix._make, track.history(_REPLACED_HISTORY_S).tolist())
            track.rewrite(
                [make_fix(site, f.time_s, f.lat, f.lon, f.sog_kn, f.cog_deg, f.repaired) for f in fixes]
            )
