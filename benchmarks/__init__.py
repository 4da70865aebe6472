"""Benchmarks on simulated input. Run each as `python -m benchmarks.NAME`."""
