"""Parses formulas into shapes: syntax trees made before anything is known of what the letters mean."""
