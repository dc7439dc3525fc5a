"""The office's spreadsheet of people: read it, preview its changes, apply them, write it."""
