"""The models that can play the two agents."""
