"""What the blog and product spiders share."""
