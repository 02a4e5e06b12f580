"""Changing a run while keeping what it has learned."""
