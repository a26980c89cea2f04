"""Fields, weeds and the robots that clear them."""
