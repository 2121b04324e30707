"""Learning which links lead to wanted pages."""
