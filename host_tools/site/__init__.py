"""What a site stores, and how people get into it."""
