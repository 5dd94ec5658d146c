extends: surface
network: scene
muon_rate: 0.004
learning_rate: 0.0008
mix:
  streets: 0.82
  relit: 1
  refined: 0.25
  grained: 0.65
  recolour: 0.5
  cast: 0.62
  harsh: 0.3
  camera: 0.55
loss:
  aligned: 0.75
  squares: 3
  patches: 0.5
  tolerance: 2
  maps: 0.55
  contrast: 0.16
  grain: 0.25
  sharpness: 0.2
