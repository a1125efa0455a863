"""Setting a sheet for a class, and marking what comes back."""
