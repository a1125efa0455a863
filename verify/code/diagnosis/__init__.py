"""From the pattern of misses to the name of the fault."""
