"""Benchmarks of the real `woo-sidecar` process. docs/performance.md has the method and the figures."""
