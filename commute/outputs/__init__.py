"""The output files, and the folder that holds them."""
