"""The rules by which the mathematics in a document is classed and judged."""
