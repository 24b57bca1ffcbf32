"""The actors that carry a hint through the one decision path to its effect."""
