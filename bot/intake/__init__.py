"""Turns what happens on GitHub into tasks, whether it comes by webhook or is found by catching up."""
