"""Where algebra meets numbers: evaluation, counterexamples, documents and code validation."""
