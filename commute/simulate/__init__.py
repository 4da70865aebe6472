"""A simulated Hangzhou: its people, their phone records, and the truth behind them."""
