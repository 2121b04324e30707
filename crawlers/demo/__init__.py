"""A small generated web on loopback, and a tour of every spider over it. All of its content is made up."""
