"""The networks, their losses, and what the training loop asks of them."""
