"""The label commands, and the status label."""
