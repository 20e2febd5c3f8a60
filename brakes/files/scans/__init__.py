"""Scans and photos, read by OCR."""
