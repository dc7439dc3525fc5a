"""From a registered face to a calibrated score for each enrolled person."""
