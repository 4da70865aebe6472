"""Read polygons, and the census that describes them."""
