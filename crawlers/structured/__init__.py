"""Sitemaps, and the structured data in pages."""
