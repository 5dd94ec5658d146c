# The settings of the shipped weights, for one GPU with 80 GB. Add `--set materials=DIR` for scans.
extends: surface
crop: 192
batch: 64
steps: 37200
learning_rate: 0.0004
muon_rate: 0.003
decay: 0.67
warmup: 150
encoder_lr_scale: 0.5
ema_decay: 0.998
validate_every: 2000
validation_pairs: 48
save_every: 2000
workers: 15
stock: 2016
remix_batches: 4
echo: true
compile: true
cuda_graph: true
mix:
  relit: 0.88
  scans: 0.5
  grained: 0.72
  tiled: 0.2
  unlit: 0.12
  art: 0.05
loss:
  maps: 0.45
