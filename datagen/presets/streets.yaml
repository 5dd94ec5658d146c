# 800 cities of five streets, each street under three suns.
kind: streets
count: 4000
size: 640
seed: 20
samples: 16
suns: 3
