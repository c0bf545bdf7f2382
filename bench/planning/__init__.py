"""Planning: a simulator that shares nothing with the product, made-up domains, noise and planners."""
