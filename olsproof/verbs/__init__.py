"""One module per verb: its function and its result. `assign` and `mark` are in `olsproof.course`."""
