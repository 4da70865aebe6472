"""The maps and the report, made from a published study alone."""
