"""Numbers that were already computed: read from a file, matched to the model by their labels, and judged.

Every part of the file is judged, reported as not judged, or the cause of a refusal.
"""
