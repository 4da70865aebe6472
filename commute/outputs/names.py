"""The names of what a study writes, by their path in the output folder."""

MAPS = ("ratio", "home_heat", "work_heat", "centres", "flows", "peak_heat", "day_heat")
REPORT = "report.html"
PAGES = (REPORT, *(f"maps/{name}.html" for name in MAPS))
DISTRICTS, FLOWS, CENTRES = "district_ratios.csv", "od.csv", "centres.csv"
PEOPLE, LAYERS, SUMMARY = "people.csv", "layers.gpkg", "summary.json"
STATE = ".commute"  # our record of what we wrote
