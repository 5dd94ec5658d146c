# For one GPU with 40 GB or more. Add `--set materials=DIR` for scans.
extends: scene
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
