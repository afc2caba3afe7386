"""What the text around a formula says: which relations are claims, and what is known of their letters."""
