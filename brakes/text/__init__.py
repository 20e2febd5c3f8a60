"""One grammar of numbers, money, units, dates and sentences, for cells, answers and documents alike."""
