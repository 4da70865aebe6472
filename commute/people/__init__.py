"""From each person's records to one row in the table of people."""
