"""Error rates, protocols and reports."""
