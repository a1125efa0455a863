"""`assign` and `mark`: setting a sheet for a class, and marking what comes back, with the other verbs."""
