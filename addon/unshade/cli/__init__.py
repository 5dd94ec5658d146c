"""The `unshade` command."""
