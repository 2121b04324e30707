"""Showing what a link model has learned, and why it scores each link as it does."""
