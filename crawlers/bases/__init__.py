"""What stands between the core and the spiders: their argument models and shared base classes."""
