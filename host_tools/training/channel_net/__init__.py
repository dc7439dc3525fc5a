"""Training of the built-in channel network. Needs the ``networks`` extra."""
