"""Checks on the records as a whole: their dates, their gaps, their ids and their clock."""
