"""Scores networks: on validation pairs, and on street photos by the measures of docs/derendernet.md."""
