"""Read tables of homes and workplaces, which stand in for records."""
