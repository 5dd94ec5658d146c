"""De-lighting a scan, whose mesh tells how the light fell on it."""
