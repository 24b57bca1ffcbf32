"""Benchmarks of the real `woo-sidecar` process. docs/evidence.md has the method and the figures."""
