"""Find, unpack and split files, whatever they hold."""
