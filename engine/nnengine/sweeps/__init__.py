"""Experiments: one or two settings varied, and each case trained from many seeds."""
