"""Seed tables, and the posts, products and images that blogs and shops hold."""
