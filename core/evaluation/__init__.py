"""Metrics and explanations."""
