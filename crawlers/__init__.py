"""Forage's spiders and the core that they share."""

__version__ = "0.1.0"
