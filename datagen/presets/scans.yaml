# Every shape, with every paint, under every kind of light.
kind: scans
count: 140
size: 1024
seed: 30
samples: 8
