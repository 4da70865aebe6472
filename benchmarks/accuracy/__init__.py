"""Checks against known answers. Run each as `python -m benchmarks.accuracy.NAME`."""
