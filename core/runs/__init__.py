"""Background runs: the queue, its supervisor and the worker process."""
