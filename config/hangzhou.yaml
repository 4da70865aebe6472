# The sample study: 8,000 simulated people over 14 days. docs/config.md describes every key.
title: Simulated Hangzhou, March 2024
simulated: true                 # remove this line when the records are real
timezone: Asia/Shanghai         # the city's clock

records:
  path: ../sample_data/records.parquet   # file, folder, glob or list, relative to this file
  datum: wgs84                           # wgs84 | gcj02 | bd09 | an EPSG code

districts:
  path: ../sample_data/districts.geojson
  name: name
  datum: wgs84

census: ../sample_data/census.csv        # optional: expands phones to residents

# These are optional. Here they are simulated: the outlines, the core, the metro and the prices.
levels:
  subdistricts: {path: ../sample_data/subdistricts.geojson, code: code, name: name, datum: wgs84}
areas: {path: ../sample_data/areas.geojson, name: name, datum: wgs84}   # these may overlap
core: [上城区, 拱墅区, 西湖区, 滨江区]      # the central urban area
stations: {path: ../sample_data/stations.csv, datum: wgs84}
roads: {detour: 1.3}                     # or {path: city.osm.pbf}
cost: {per_km: 0.5, per_hour: 30, currency: CNY}

windows: {work: "09:00-17:00", sleep: "23:00-06:00", peak: "08:00-09:00"}
method: improved                # or paper
balance: [0.8, 1.2]             # both ends are balanced
privacy: {min_count: 10, people: none}
language: en                    # or zh
output: ../output
