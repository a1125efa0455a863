"""The designs that code is run on."""
