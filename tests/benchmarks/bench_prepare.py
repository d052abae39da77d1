"""`pierwatch-export prepare` on a simulated MarineCadastre file, beside merely reading that file."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

VESSEL_ROWS = 700  # about a vessel's share of a real day's file
READERS = {
    "polars.read_csv": "import sys, polars; polars.read_csv(sys.argv[1], try_parse_dates=True)",
    "csv.reader": "import sys, csv\nfor row in csv.reader(open(sys.argv[1], newline='')): pass",
}


def write_archive(path, rows):
    """In time order, as the real files are: a third of the vessels under way, the rest at rest."""
    random = np.random.default_rng(0)
    count = rows // VESSEL_ROWS
    status = random.choice([0, 1, 5, 7], count, p=[0.3, 0.2, 0.45, 0.05])
    speed_kn = np.select([status == 0, status == 7], [random.uniform(6, 18, count), 3.0], 0.0)
    lat, lon = random.uniform(25, 45, count), random.uniform(-80, -65, count)
    course_deg = random.uniform(0, 360, count)
    fixed = pl.DataFrame(
        {
            "VesselName": [f"SIMULATED {number}" for number in range(count)],
            "IMO": "IMO0000000",
            "CallSign": "WDX0000",
            "VesselType": np.where(status == 7, 30, random.choice([37, 60, 70], count)),
            "Status": status,
            "Length": 80.0,
            "Width": 14.0,
            "Draft": 4.5,
            "Cargo": 70,
            "TransceiverClass": "A",
        }
    )
    with path.open("wb") as file:
        for step in range(VESSEL_ROWS):
            course_deg = (course_deg + random.normal(0, np.where(status == 7, 25, 2))) % 360
            lat += speed_kn / 3600 * np.cos(np.radians(course_deg))
            lon += speed_kn / 3600 * np.sin(np.radians(course_deg)) / np.cos(np.radians(lat))
            time_s = 1_672_531_200 + 60 * step + np.arange(count) * 60 // count
            moving = {
                "MMSI": 366_000_000 + np.arange(count),
                "BaseDateTime": pl.from_epoch(pl.Series(time_s)).dt.strftime("%Y-%m-%dT%H:%M:%S"),
                "LAT": (lat + random.normal(0, 2e-5, count)).round(5),
                "LON": (lon + random.normal(0, 2e-5, count)).round(5),
                "SOG": speed_kn.round(1),
                "COG": course_deg.round(1),
                "Heading": course_deg.round(),
            }
            pl.DataFrame(moving).hstack(fixed).write_csv(file, include_header=step == 0)


def cost(*arguments):
    """CPU seconds and peak megabytes of a Python process."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main(sizes=(100_000, 10_000_000)) -> None:
    for rows in sizes:
        with TemporaryDirectory() as folder:
            write_archive(path := Path(folder, "archive.csv"), rows)
            print(f"{rows:,} simulated rows, {path.stat().st_size / 1e6:.0f} MB; CPU time, start included")
            peers = {name: cost("-c", code, path) for name, code in READERS.items()}
            for name, (cpu_s, peak_mb) in peers.items():
                print(f"  {name:<34} {cpu_s:6.1f} s {peak_mb:6.0f} MB")
            for job in ("behaviour", "radar-type", "forecast", "behaviour --max-vessels 0"):
                command = ("prepare", *job.split(), path, "-o", Path(folder, "prepared"))
                cpu_s, peak_mb = cost("-c", "from export.cli import main; main()", *command)
                ratios = ", ".join(f"{cpu_s / peer_s:.1f} × {name}" for name, (peer_s, _) in peers.items())
                print(f"  {'prepare ' + job:<34} {cpu_s:6.1f} s {peak_mb:6.0f} MB  {ratios}")


if __name__ == "__main__":
    main()
