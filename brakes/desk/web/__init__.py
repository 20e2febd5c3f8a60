"""The desk's pages: Flask, served by waitress, with no build step."""
