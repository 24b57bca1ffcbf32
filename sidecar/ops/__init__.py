"""Alerts, health, outages, backups and the clock."""
