"""Planning domains and traces: reading, writing and checking them."""
