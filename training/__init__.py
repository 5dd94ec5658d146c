"""Fits the networks to rendered frames, scores them and exports them."""
