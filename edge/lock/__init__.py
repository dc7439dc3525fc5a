"""The lock: checks a door's decisions and pulses a relay. It holds no face data or code."""
