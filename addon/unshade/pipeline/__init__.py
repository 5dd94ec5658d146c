"""From a photo to its maps: the networks, run from coarse to fine."""
