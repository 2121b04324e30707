"""What the spiders that learn which links to follow have in common."""
