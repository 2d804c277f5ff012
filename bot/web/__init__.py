"""The HTTP side: routes, and running them on gunicorn."""
