"""The formula language of R: read, expanded into terms and evaluated on a table, never run as Python."""
