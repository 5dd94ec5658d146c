# The `surface` recipe at the scale of one GPU with 40 GB or more. Add `--set materials=DIR` for scans.
network: surface
crop: 192
batch: 64
steps: 100000
learning_rate: 0.0004
muon_rate: 0.005
validate_every: 1000
validation_pairs: 48
save_every: 1000
workers: 15
stock: 768
mix:
  relit: 1
  scans: 0.72
  cleaned: 0.25
  grained: 0.85
  shrunk: 0.15
  enlarged: 0.12
  unlit: 0.19
  art: 0.06
  paint: 0.1
  overlay: 0.2
  collage: 0.33
  recolour: 0.65
  overcast: 0.35
  deepen: 0.25
  sheen: 0.9
  kept_occlusion: 0.3
  cast: 0.58
  uneven: 0.06
  tinted: 0.75
  camera: 0.68
loss:
  maps: 0.5
  contrast: 0.35
  sharpness: 2
