"""What each round's links teach the model."""
