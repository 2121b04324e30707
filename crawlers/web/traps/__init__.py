"""Leaving endless URL spaces without dropping real pages."""

from crawlers.web.traps.detector import Traps, Visit

__all__ = ["Traps", "Visit"]
