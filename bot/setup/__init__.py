"""What `prbot init` and `prbot doctor` do. The server uses none of it."""
