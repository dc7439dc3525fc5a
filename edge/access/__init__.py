"""Who gets in: pure logic, with the clock passed in."""
