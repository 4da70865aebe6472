"""The command line: its arguments, its commands and what it shows."""
