"""What waits to be fetched: the scheduler's stores."""
