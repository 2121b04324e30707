"""The stores that items go to."""
