"""Viva.com."""
