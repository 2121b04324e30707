"""Seed tables, blog posts and products."""
