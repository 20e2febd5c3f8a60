"""Tell a run that is going round in circles from one that repeats itself for good reason."""
