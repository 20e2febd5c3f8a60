"""The expressions of a policy, read into trees. Python's parser reads the text; nothing executes it."""
