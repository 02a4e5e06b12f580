"""Training: the update, the compiled loop, and the state that it advances."""
