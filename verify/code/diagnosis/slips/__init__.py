"""Known slips. Each is a change to the workings, and is named only if it reproduces the code's numbers."""
