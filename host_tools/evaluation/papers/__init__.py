"""The experiments of the two papers that Macegate rests on, run again on their own data."""
