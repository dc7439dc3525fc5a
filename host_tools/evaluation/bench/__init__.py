"""``macegate bench``: the product and its peers, timed in turn on the same frames."""
