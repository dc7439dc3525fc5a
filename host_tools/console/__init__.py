"""The web page of a site."""
