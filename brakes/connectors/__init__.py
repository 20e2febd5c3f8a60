"""The ways to the user's own systems: lookups that research reads, and the webhook that hears of escalations."""
