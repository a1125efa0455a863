"""The sound rules, by subject."""
