"""Search spaces, optimisers and the study loop."""
