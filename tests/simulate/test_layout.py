import pytest
import shapely

from commute.simulate import city, layout, metro


def test_subdistricts_fill_their_districts_without_overlap():
    parts = layout.subdistricts()
    assert parts["name"].is_unique
    assert parts["name"].str.startswith("Simulated").all()
    for district in city.districts().itertuples():
        own = parts.geometry[parts["code"].str.startswith(str(district.adcode))].to_numpy()
        assert len(own) >= 2
        assert shapely.area(own).sum() == pytest.approx(district.geometry.area, rel=1e-4)
        assert shapely.union_all(own).area == pytest.approx(district.geometry.area, rel=1e-4)


def test_two_areas_overlap_and_some_cross_a_district_border():
    areas = layout.areas()
    assert len(areas.sjoin(areas, predicate="overlaps")) == 2
    assert areas.sjoin(city.districts()).index.has_duplicates


def test_stations_stand_about_a_kilometre_apart_along_open_and_planned_lines(metres):
    lines = metro.stations().groupby("line")
    assert lines["planned"].all().tolist() == [False] * 5 + [True] * 2
    for _, line in lines:
        lon, lat = line["lon"].to_numpy(), line["lat"].to_numpy()
        gaps_m = metres(lon[1:], lat[1:], lon[:-1], lat[:-1])
        assert 700 < gaps_m.min() <= gaps_m.max() < 1210
