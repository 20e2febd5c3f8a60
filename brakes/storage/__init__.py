"""Tables that outlast a run, and their migrations."""
