"""The real parts and the runners that end-to-end tests and benchmarks share."""
