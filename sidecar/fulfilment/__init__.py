"""Deliveries to the owner's targets, and their sender."""
