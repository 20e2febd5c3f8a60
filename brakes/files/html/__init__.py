"""HTML and Markdown, as a browser shows them."""
