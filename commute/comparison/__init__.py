"""What changed between two studies of one city."""
