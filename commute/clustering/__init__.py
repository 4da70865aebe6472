"""From anchors to centres, clusters and district counts."""
