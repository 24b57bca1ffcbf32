"""The HTTP side: webhooks on the event loop, and the pages in Flask."""
