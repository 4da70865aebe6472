"""Read the files that users bring, in whatever form they come."""
