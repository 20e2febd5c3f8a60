"""What every format of document shares: one text in reading order, and where its words stand."""
