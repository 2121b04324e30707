"""Forage's defaults."""
