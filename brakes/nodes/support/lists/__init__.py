"""How the items of a list are found in documents, and when they count.

A list that the case declares has its missing parts read like any fact. Any other list is read whole: research points
at each item, and at its parts. The documents may leave an item out, so only a person can say that there are no more.
"""
