# Suits a few CPU cores. Add `--set materials=DIR` for scans.
network: surface
crop: 128
batch: 12
steps: 6000
learning_rate: 0.0004
muon_rate: 0.0025
mix:
  relit: 0.5
  scans: 0.62
  cleaned: 0.48
  grained: 0.85
  tiled: 0.1
  refined: 0.5
  shrunk: 0.12
  enlarged: 0.1
  unlit: 0.15
  art: 0.045
  paint: 0.08
  overlay: 0.2
  collage: 0.35
  recolour: 0.6
  overcast: 0.42
  deepen: 0.55
  sheen: 0.9
  kept_occlusion: 0.18
  cast: 0.54
  uneven: 0.06
  tinted: 0.87
  camera: 0.65
loss:
  aligned: 0.35
  squares: 2
  patches: 0.8
  tolerance: 1.5
  maps: 0.33
  contrast: 0.28
  sharpness: 1.35
