"""Files of decisions."""
