"""The built-in data sets. README.md in this folder gives their sources and terms."""
