# Suits the synthetic frames of `oresight simulate`, and no real ore. docs/recipe.md lists every key.
name: demo
cube: cube.csv                # the colours that glow
presence: {channel: blue, above: 15, span_above: 40}
accept: {min_sum: 500}
