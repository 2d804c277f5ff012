"""prbot: Jenkins builds and GitHub labels from comments."""

__version__ = "0.1.0"
