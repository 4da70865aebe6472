"""The one pass over the records: pieces are spilled by user, then buckets become people."""
