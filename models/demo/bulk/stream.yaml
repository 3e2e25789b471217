# Suits the synthetic frames of `oresight simulate --scene stream`, and no real ore.
name: demo-stream
cube: cube.csv
cube_classes: class
pieces: {back: mirrored, stream: true}
accept: {min_share: {fluorite: 0.1}, max_share: {calcite: 0.2}}
