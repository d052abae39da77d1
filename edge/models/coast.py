"""Distance to the coast.

`coastline.geojson.gz` is the outline of Natural Earth's 1:50 million land (version 4.1.0, public domain),
rounded to a hundredth of a degree.
"""

import gzip
import os
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely

from edge.geo import Floats
from firmware_bridge.errors import InputError

COASTLINE_VARIABLE = "PIERWATCH_COASTLINE"  # a GeoJSON file of lines or land polygons, to use instead
_PACKAGED = Path(__file__).with_name("coastline.geojson.gz")
_MEAN_RADIUS_KM = 6371.0
_PIECE_SEGMENTS = 16  # a shape for each segment would take a fifth of the station's memory


def great_circle_km(lat: Floats, lon: Floats, to_lat: Floats | float, to_lon: Floats | float) -> Floats:
    north, east = np.sin(np.radians(to_lat - lat) / 2), np.sin(np.radians(to_lon - lon) / 2)
    haversine = north**2 + np.cos(np.radians(lat)) * np.cos(np.radians(to_lat)) * east**2
    distance_km: Floats = 2 * _MEAN_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
    return distance_km


def coast_distance_km(lat: Floats, lon: Floats) -> Floats:
    """To the point of the coast that is nearest in degrees; in high latitudes another may be nearer."""
    pieces = _pieces(Path(os.environ.get(COASTLINE_VARIABLE) or _PACKAGED))
    # Each kilometre is looked up once, as most of a vessel's fixes are at a few berths.
    cells, cell_of = np.unique(lon.round(2) + 1j * lat.round(2), return_inverse=True)
    shore = _nearest_shore(pieces, cells.real, cells.imag)[cell_of]
    return great_circle_km(lat, lon, shore[:, 1], shore[:, 0])


def offshore_km(lat: float, lon: float) -> float:
    """From the packaged coast, to the nearest kilometre or so. Negative on land, so on rivers and lakes."""
    return _cell_offshore_km(round(lat, 2), round(lon, 2))


@lru_cache(maxsize=4096)
def _cell_offshore_km(lat: float, lon: float) -> float:
    lon = min(max(lon, -179.5), 179.5)  # the outline is cut open near 180 degrees
    shore = _nearest_shore(_pieces(_PACKAGED), np.array([lon]), np.array([lat]))
    distance_km = great_circle_km(shore[:, 1], shore[:, 0], lat, lon).item()
    # The North Pole is at sea, so the way there from land crosses the coast an odd number of times.
    return -distance_km if np.count_nonzero(_crossings_lat(lon) > lat) % 2 else distance_km


@lru_cache(maxsize=4096)
def _crossings_lat(lon: float) -> Floats:
    """Where that meridian crosses the packaged coast."""
    pieces = _pieces(_PACKAGED)
    lon += 0.001  # off the outline's own points, where two pieces would both count
    meridian = shapely.linestrings([[lon, -90], [lon, 90]])
    crossings = shapely.intersection(meridian, pieces.geometries[pieces.query(meridian)])
    return shapely.get_coordinates(crossings)[:, 1].copy()


def _nearest_shore(pieces: shapely.STRtree, lon: Floats, lat: Floats) -> Floats:
    points = shapely.points(lon, lat)
    lines = shapely.shortest_line(points, pieces.geometries[pieces.nearest(points)])
    return shapely.get_coordinates(lines)[1::2]


@lru_cache(maxsize=2)
def _pieces(path: Path) -> shapely.STRtree:
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        shapes = shapely.get_parts(shapely.get_parts(shapely.from_geojson(data.decode("utf-8-sig"))))
    except (OSError, EOFError, ValueError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{path}: cannot read this coastline as GeoJSON: {error}") from error
    lines = np.concatenate((shapes[shapely.get_dimensions(shapes) == 1], shapely.get_rings(shapes)))
    corners, line_of = shapely.get_coordinates(lines, return_index=True)
    if not len(corners) or (np.abs(corners) > (180.01, 90)).any():
        raise InputError(f"{path}: a coastline needs lines or polygons, in degrees of longitude and latitude")
    rows = [
        np.minimum(
            np.arange(first, end - 1, _PIECE_SEGMENTS)[:, None] + np.arange(_PIECE_SEGMENTS + 1), end - 1
        )
        for first, end in pairwise(np.searchsorted(line_of, np.arange(len(lines) + 1)))
    ]
    return shapely.STRtree(np.asarray(shapely.linestrings(corners[np.vstack(rows)])))
