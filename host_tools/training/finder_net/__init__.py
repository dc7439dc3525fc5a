"""Training of the built-in face finder. Needs the ``networks`` extra."""
