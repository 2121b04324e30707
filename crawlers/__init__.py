"""Forage's spiders and the core that they share."""
