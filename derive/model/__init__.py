"""The linear model: its assumptions, its named quantities and the conventions for writing them."""
