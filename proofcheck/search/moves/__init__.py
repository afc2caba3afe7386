"""Ways to draw raw numbers, and to change them."""
