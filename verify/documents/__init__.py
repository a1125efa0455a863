"""Reading a file as it was handed in: its mathematics, the words around it, and where each piece is."""
