# Every procedural family, 100 times over. Add `materials: DIR` and `hdris: DIR` for your own.
kind: surfaces
count: 4700
size: 512
seed: 10
samples: 8
suns: 4
