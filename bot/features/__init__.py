"""A module for each thing that users see, and what those modules share."""
