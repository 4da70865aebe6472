"""Read location records and stays."""
