"""Plumbing that knows nothing about commuting."""
