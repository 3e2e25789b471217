# The demo model with its files as an older line stores them. A wrong cube_order or mask_rotation is
# legal and ruins every verdict, so try both on real frames: oresight check RECORDING --recipe recipe.yaml
name: demo-older-line

# This cube has no header. Programs built on OpenCV write blue first.
cube: cube.csv
cube_order: bgr

# This mask has a pixel for each presence cell, and is stored turned clockwise: 364 wide and 484 tall.
mask: mask.png
mask_rotation: 90
frame: {width: 1936, height: 1456}

presence: {channel: blue, above: 15, span_above: 40}

# Another program may count pixels differently. Check a limit that is carried over with `oresight replay`.
accept: {min_sum: 500}
