"""The ``macegate`` command. Its modules import heavy libraries only as a command runs."""
