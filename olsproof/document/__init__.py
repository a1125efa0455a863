"""The document that every result becomes, and one renderer per format."""
