"""The built-in networks and calibrations. Each has a card beside it."""
