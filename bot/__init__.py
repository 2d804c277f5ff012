"""prbot: Jenkins builds and GitHub labels from comments."""

__version__ = "0.2.0"
