"""The study of simulated Hangzhou through the Python API, stage by stage.

python pipelines/hangzhou.py [OUTPUT]
"""

import sys
from pathlib import Path

import geopandas as gpd

import commute

CONFIG = Path(__file__).parent.parent / "config" / "hangzhou.yaml"
UTM_51N = "EPSG:32651"


def main(output: str | None = None) -> None:
    config = commute.load_config(CONFIG)

    records = commute.read_records(config)
    print(f"1. {len(records):,} clean passive records of simulated people")

    work, sleep = commute.split_windows(records, config.windows.work, config.windows.sleep)
    print(f"2. {len(work):,} records in the work table, {len(sleep):,} in the sleep table")

    people = commute.locate_people(config)
    print("3. Anchors", people["status"].value_counts().to_string(header=False), sep="\n")

    print("4. Improved k-means, in metres")
    for side in ("home", "work"):
        seen = people.dropna(subset=f"{side}_lon")
        points = gpd.GeoSeries.from_xy(seen[f"{side}_lon"], seen[f"{side}_lat"], crs="EPSG:4326")
        model = commute.ImprovedKMeans().fit(points.to_crs(UTM_51N).get_coordinates().to_numpy())
        noise = (model.labels_ == -1).mean()
        print(f"{side}: {len(model.cluster_centers_)} centres, {noise:.1%} noise")

    # `analyse` streams through all of the above, joins the centroids to the districts, and
    # hides small counts.
    study = commute.analyse(config)
    columns = ["district", "home_users", "work_users", "ratio", "balance", "commuter_ratio"]
    print("5. Districts", study.districts[columns].to_string(index=False), sep="\n")
    print("6. Wrote", *study.write(output), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:2])
