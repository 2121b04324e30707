"""Deciding which link to follow next."""
