"""Email, as a mail program shows it."""
