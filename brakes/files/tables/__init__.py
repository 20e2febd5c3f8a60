"""Files with a case in each row or record: CSV, xlsx and JSON."""
