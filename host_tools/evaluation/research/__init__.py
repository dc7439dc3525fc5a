"""The figures of docs/accuracy.md, measured on the research sets."""
