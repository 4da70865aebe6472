"""Simulated sub-districts and areas. Their outlines are invented."""

from __future__ import annotations

import geopandas as gpd
import numpy as np
import shapely
from scipy.cluster.vq import kmeans2

from commute.simulate import city

CORE = ("上城区", "拱墅区", "西湖区", "滨江区")
RESIDENTS_A_SUBDISTRICT = 200_000
# The hub at each area's middle, and its width and height in kilometres. The last two overlap.
AREAS = {
    "Simulated tech park": ("Future Sci-Tech City", 7, 5),
    "Simulated river park": ("Binjiang", 5, 4),
    "Simulated campus town": ("Xiasha", 6, 5),
    "Simulated finance quarter": ("Qianjiang New Town", 5, 4),
    "Simulated downtown": ("Wulin", 6, 5),
}


def subdistricts() -> gpd.GeoDataFrame:
    """Cut each district into compact parts: `code`, `name` and WGS-84 outlines."""
    homes, rows = np.column_stack(city.to_degrees(city.home_plots().points)), []
    for district in city.districts().itertuples():
        inside = homes[shapely.contains_xy(district.geometry, homes)]
        parts = round(district.residents / RESIDENTS_A_SUBDISTRICT)
        middles, _ = kmeans2(inside, inside[:parts], minit="matrix")
        cells = shapely.voronoi_polygons(
            shapely.multipoints(middles), extend_to=district.geometry, ordered=True
        )
        rows += [
            {
                "code": f"{district.adcode}{number:03}",
                "name": f"Simulated {district.name[:-1]} {number}",
                "geometry": shapely.intersection(cell, district.geometry, grid_size=1e-6),
            }
            for number, cell in enumerate(cells.geoms, 1)
        ]
    return gpd.GeoDataFrame(rows, crs=4326)


def areas() -> gpd.GeoDataFrame:
    """Give a few parks and quarters, which cross district borders: `name` and WGS-84 outlines."""
    octagon = np.exp(2j * np.pi * (np.arange(8) + 0.5) / 8)
    corners = [
        city.HUBS[hub].point + 500 * (width * octagon.real + 1j * height * octagon.imag)
        for hub, width, height in AREAS.values()
    ]
    outlines = shapely.polygons(np.stack(city.to_degrees(np.array(corners)), axis=-1))
    return gpd.GeoDataFrame({"name": list(AREAS)}, geometry=outlines, crs=4326)
