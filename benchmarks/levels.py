"""Time all that follows the anchors, with every level, areas and rail, then compare and export.

A table of simulated people stands in for the records. The levels are Voronoi cells around homes.
"""

import sys
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import print_head, print_row, spread

LEVELS = {"streets": 200, "traffic": 3000}
AREAS, STATIONS = 50, 300
DISK_BYTES_A_PERSON = 200


def write_input(folder: Path, people: int) -> Path:
    """Write the table, the zones and the stations, and give their config."""
    import geopandas as gpd
    import numpy as np
    import shapely
    import yaml

    from commute.simulate.city import districts
    from commute.simulate.people import make_people

    folder.mkdir()
    outlines, truth = districts(), make_people(people, seed=1)
    table = truth[["user_id", "home_lon", "home_lat", "work_lon", "work_lat"]].dropna(
        subset="home_lon"
    )
    table.assign(minutes=truth["commute_min"]).to_parquet(folder / "people.parquet")
    homes = table[["home_lon", "home_lat"]].drop_duplicates().to_numpy()
    city = outlines.union_all()
    layers = {"areas": shapely.buffer(shapely.points(homes[:AREAS]), 0.02)}
    for name, size in LEVELS.items():
        cells = shapely.voronoi_polygons(shapely.multipoints(homes[:size]), extend_to=city)
        layers[name] = shapely.intersection(shapely.get_parts(cells), city)
    for name, shapes in layers.items():
        names = [f"{name} {number}" for number in range(len(shapes))]
        gpd.GeoDataFrame({"name": names}, geometry=shapes, crs=4326).to_file(
            folder / f"{name}.gpkg"
        )
    outlines.to_file(folder / "districts.gpkg")
    outlines[["name"]].assign(residents=people).to_csv(folder / "census.csv", index=False)
    stations = (
        table[["work_lon", "work_lat"]].dropna().head(STATIONS).set_axis(["lon", "lat"], axis=1)
    )
    line = np.arange(len(stations)) // 25
    stations.assign(line=line, planned=line > 8).to_csv(folder / "stations.csv", index=False)

    def section(file: str) -> dict[str, str]:
        return {"path": file, "datum": "wgs84"}

    config = {
        "timezone": "Asia/Shanghai",
        "simulated": True,
        "anchors": section("people.parquet"),
        "districts": section("districts.gpkg"),
        "levels": {name: section(f"{name}.gpkg") for name in LEVELS},
        "areas": section("areas.gpkg"),
        "stations": section("stations.csv"),
        "core": outlines["name"].head(4).tolist(),
        "census": "census.csv",
        "roads": {"detour": 1.3},
        "cost": {"per_km": 0.5, "per_hour": 30},
    }
    (path := folder / "levels.yaml").write_text(yaml.safe_dump(config))
    return path


def main() -> None:
    args = harness.options(__doc__, people=1_000_000, days=1).parse_args()
    with harness.workspace(args.folder, args.people * DISK_BYTES_A_PERSON) as folder:
        print(harness.machine(), f"Median (range) of {args.repeats} runs.", flush=True)
        config, output = (
            harness.in_child(write_input, folder / "input", args.people),
            folder / "output",
        )
        program: list[str | Path] = [sys.executable, "-m", "commute"]
        print_head(f"{args.people:,} simulated people", "Time", "Peak memory")
        commands: dict[str, harness.Command] = {
            "commute run": harness.study_command(config, folder),
            "The Python API": harness.api_command(config, folder),
            "commute compare": [
                *program,
                "compare",
                output,
                output,
                "--output",
                folder / "changes",
            ],
            "commute export": [*program, "export", output, "--output", folder / "export"],
        }
        for name, command in commands.items():
            runs = [harness.measure(command) for _ in range(args.repeats)]
            peak_gb = max(run.peak_bytes for run in runs) / 1e9
            print_row(name, spread([run.seconds for run in runs]), f"{peak_gb:.2f} GB")
        print(f"\nreport.html: {(output / 'report.html').stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
