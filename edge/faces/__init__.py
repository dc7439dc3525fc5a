"""Find a face, follow it, register it, and say whether it is fit to judge."""
