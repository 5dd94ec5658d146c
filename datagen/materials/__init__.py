"""Surface materials as plain arrays: procedural families, heaps, flat art and PBR sets from disk."""
