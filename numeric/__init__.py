"""The exact OLS: tables, formulas, the fit, inference, diagnostics, simulations and plots."""
