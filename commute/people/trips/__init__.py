"""Each commuter's time from home to work, and usual departure, from sparse records."""
