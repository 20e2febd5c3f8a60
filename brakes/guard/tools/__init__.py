"""Tools that are retried only when that is safe, and whose results stay small."""
