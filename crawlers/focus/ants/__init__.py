"""The ant colony: its map of the links seen so far, its trails, its walks and its two scorers."""
