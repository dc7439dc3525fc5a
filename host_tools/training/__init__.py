"""Filter design, calibration, and the recipes of the two built-in networks."""
