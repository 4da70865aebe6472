"""The names of what a study writes, by their path in the output folder."""

MAPS = ("ratio", "home_heat", "work_heat", "centres", "flows", "peak_heat", "day_heat")
REPORT = "report.html"
PAGES = (REPORT, *(f"maps/{name}.html" for name in MAPS))
DISTRICTS, FLOWS, CENTRES = "district_ratios.csv", "od.csv", "centres.csv"
PEOPLE, LAYERS, SUMMARY = "people.csv", "layers.gpkg", "summary.json"
AREAS, AREA_FLOWS = "areas.csv", "area_flows.csv"
# The further tables, by their names in `Published`.
TABLES = {
    "centre_flows": "centre_flows.csv",
    "distance_bands": "distances.csv",
    "time_bands": "times.csv",
    "departures": "departures.csv",
    "lines": "planned_lines.csv",
}
CHANGES, COMPARISON = "changes.csv", "comparison"  # a comparison's table, and its default folder
STATE = ".commute"  # our record of what we wrote


def of_level(level: str) -> tuple[str, str]:
    """Give the paths of a level's two tables."""
    return f"levels/{level}/{DISTRICTS}", f"levels/{level}/{FLOWS}"
