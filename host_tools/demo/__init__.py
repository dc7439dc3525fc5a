"""The whole job on one machine, with no camera and no broker of its own."""
