"""Turns each rendered frame into endless pairs of photo and albedo."""
