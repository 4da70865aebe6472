"""Subtract published figures from each other. Each attack succeeds when `min_count` is 1."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import commute

ANCHORS = ["home_lon", "home_lat", "work_lon", "work_lat"]
BOTH = pytest.mark.parametrize(("min_count", "leaks"), [(1, True), (10, False)])


def strips(edges):
    boxes = shapely.box(edges[:-1], -0.1, edges[1:], 0.1)
    names = [f"z{number:03}" for number in range(len(boxes))]
    return {"path": gpd.GeoDataFrame({"name": names}, geometry=boxes, crs=4326)}


def study(anchors, min_count, districts):
    people = pd.DataFrame(np.round(anchors, 6), columns=ANCHORS)
    people.insert(0, "user_id", [f"p{number}" for number in range(len(people))])
    return commute.analyse(
        {
            "timezone": "UTC",
            "anchors": {"path": people},
            "districts": districts,
            "privacy": {"min_count": min_count},
        }
    )


@BOTH
def test_two_centroids_do_not_give_a_home(min_count, leaks):
    """A village of 19, and the same with one more resident."""
    rng = np.random.default_rng(0)
    village = np.c_[rng.normal((0.0537, 0.0213), 0.001, (20, 2)).round(6), np.full((20, 2), np.nan)]
    centroids = []
    for people in (village, village[:19]):
        centres = study(people, min_count, strips([0, 0.1])).centres
        centroids.append(np.average(centres[["lon", "lat"]], axis=0, weights=centres["people"]))
    error_m = np.linalg.norm(20 * centroids[0] - 19 * centroids[1] - village[-1, :2]) * 111_000
    assert error_m < 5 if leaks else error_m > 300  # twice what a guess at the middle misses by


@BOTH
def test_a_zones_count_less_its_map_squares_does_not_give_the_rest(min_count, leaks):
    """Each 2 km zone has a block of 30 people, and 1 to 6 others in another corner."""
    rest = np.arange(100) % 6 + 1
    corners = np.c_[400_000 + 4000 * (np.arange(100) % 10), 100_000 + 4000 * (np.arange(100) // 10)]
    xy = np.r_[(corners + 250).repeat(30, axis=0), (corners + 1750).repeat(rest, axis=0)]
    homes = gpd.GeoSeries.from_xy(*xy.T, crs=32631).to_crs(4326).get_coordinates()
    found = study(np.c_[homes, np.full((len(xy), 2), np.nan)], min_count, {"grid_m": 2000})
    blocks = found.published.grid.query("layer == 'home' and size_m == 500 and people > 20")
    guess = found.districts["home_users"].to_numpy() - blocks["people"].to_numpy()
    assert (guess == rest).all() if leaks else (guess == rest).mean() < 0.35


@BOTH
def test_the_citys_mean_less_the_districts_does_not_give_a_commute(min_count, leaks):
    """One commuter lives outside the districts, and so counts in the city's mean alone."""
    errors_km = []
    for seed in range(5):
        anchors = np.random.default_rng(seed).uniform((0, 0, 0, 0), (0.2, 0.1, 0.2, 0.1), (400, 4))
        found = study(np.r_[anchors, [(-0.05, 0, 0.05, 0)]], min_count, strips([0, 0.1, 0.2]))
        people = np.bincount((anchors[:, 0] > 0.1).astype(int))  # which this reader knows exactly
        rest = (
            401 * found.summary["city"]["mean_commute_km"]
            - people @ found.districts["resident_mean_km"]
        )
        errors_km.append(abs(rest - 11.132))
    assert max(errors_km) < 0.002 if leaks else np.median(errors_km) > 3


@BOTH
def test_districts_less_their_parts_do_not_give_the_small_part(min_count, leaks):
    """One run by districts, and one by their halves, of which one holds 3 to 7 people."""
    small, west = np.arange(100) % 5 + 3, np.arange(100) * 0.01
    lon = np.r_[(west + 0.002).repeat(40), (west + 0.007).repeat(small)]
    anchors = np.c_[lon, 0 * lon + 0.01, np.full((len(lon), 2), np.nan)]
    whole, halves = (
        study(anchors, min_count, strips(np.linspace(0, 1, parts + 1))).districts["home_users"]
        for parts in (100, 200)
    )
    guess = whole.to_numpy() - halves[::2].to_numpy()
    assert (guess == small).all() if leaks else (guess == small).mean() < 0.35


@BOTH
def test_one_heavy_person_does_not_show_through_their_set(study_of, min_count, leaks):
    """Of 300 neighbours, one stands for more people than all the others."""
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"home_lon": rng.uniform(0.01, 0.09, 300), "weight": 2.0})
    people = people.assign(home_lat=0.01, work_lon=0.15, work_lat=0.01)
    medians = set()
    for lon in np.linspace(0.065, 0.075, 6):  # commutes of 8.3 to 9.5 km
        people.loc[0, ["home_lon", "weight"]] = lon, 5000
        medians.add(study_of(people, min_count).districts["resident_median_km"][0])
    assert len(medians) == (6 if leaks else 1)


def test_the_papers_clusters_keep_their_noise_whatever_is_drawn_around_them(small_city, tmp_path):
    """Otherwise a few runs with other borders would average it away."""
    config = commute.load_config(small_city)
    settings = {"timezone": config.timezone, "method": "paper", "crs": "EPSG:32651"}
    settings |= {"records": {"path": config.records.path, "datum": "wgs84"}, "keep": tmp_path}
    centres = commute.analyse(settings | {"privacy": {"min_count": 1}}).centres
    counts = set()
    for reach in (0.005, 0.01, 0.02, 0.04):
        around = shapely.multipoints(centres.geometry).buffer(reach)
        zone = gpd.GeoDataFrame({"name": ["All"]}, geometry=[around], crs=4326)
        found = commute.analyse(settings | {"districts": {"path": zone, "datum": "wgs84"}})
        counts.add(tuple(found.districts.loc[0, ["home_users", "work_users"]]))
    assert len(counts) == 1
