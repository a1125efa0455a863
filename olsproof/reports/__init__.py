"""Reports that are too large to build beside their verb."""
