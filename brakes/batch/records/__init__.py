"""The lasting record of a case: whose it is, what people told it, and what of that still holds."""
