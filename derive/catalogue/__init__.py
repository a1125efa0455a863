"""The catalogue of results: its text format, and the entries that come with the package."""
