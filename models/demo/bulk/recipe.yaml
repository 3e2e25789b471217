# Suits the synthetic frames of `oresight simulate --scene bulk`, and no real ore.
name: demo-bulk
cube: cube.csv
cube_classes: class
pieces: {back: mirrored}
accept: {min_share: {fluorite: 0.1}, max_share: {calcite: 0.2}}
