"""Transfer-learning classifiers."""
