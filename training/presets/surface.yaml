# Suits a few CPU cores. Add `--set materials=DIR` for scans.
network: surface
crop: 128
batch: 8
steps: 6000
learning_rate: 0.0002
muon_rate: 0.002
mix:
  relit: 0.5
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
