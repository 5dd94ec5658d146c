"""From a photo of a surface to a finished material."""
