"""From each person's records to their home, workplace and status."""
