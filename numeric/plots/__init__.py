"""Pictures of a fit and of a simulation."""
