# Three chutes with three kinds of source. docs/configuration.md lists every key.
backend: auto
state: state
keep_results: 20000000

# The PLCs' network may read results.
results: {listen: "0.0.0.0:7450", allow: [127.0.0.1, 192.168.10.0/24]}

lanes:
  # A camera computer streams its frames.
  - name: coarse
    recipe: ../models/demo/recipe.yaml
    listen: "0.0.0.0:7451"
    allow: [192.168.20.11]
    deadline_ms: 40
    archive: {keep: [fault], every: 1000, quota_mb: 50000}

  # A grabber on this machine shares its buffers.
  - name: fine
    recipe: ../models/demo/recipe.yaml
    listen: "unix:state/fine.sock"
    deadline_ms: 15
    pair_timeout_ms: 200

  # Older cameras write files.
  - name: scavenger
    recipe: ../models/demo/older-line/recipe.yaml
    watch: incoming
    after: delete
    archive: {keep: [fault, reject]}
