"""Rules and an instance as a model for another solver."""
