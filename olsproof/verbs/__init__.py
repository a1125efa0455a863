"""One module per verb: its Python function and the result that it returns."""
