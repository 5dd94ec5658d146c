"""Scores a decomposition of street photos, whichever model made it. docs/derendernet.md defines the measures."""
