"""The database: how it is opened, every table, and their migrations."""
