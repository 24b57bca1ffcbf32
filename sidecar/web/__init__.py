"""The HTTP side: one Flask app, and the server that runs it."""
