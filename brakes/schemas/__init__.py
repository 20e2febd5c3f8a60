"""The typed data that the application reads, passes between its nodes and returns."""
