# Three chutes with three kinds of source. docs/configuration.md lists every key.
backend: auto
state: state
keep_results: 20000000

# The PLCs' network may read results.
results: {listen: "0.0.0.0:7450", allow: [127.0.0.1, 192.168.10.0/24]}
modbus: {listen: "0.0.0.0:5020", allow: [192.168.10.5]}
# The control room and Prometheus.
http: {listen: "0.0.0.0:7452", allow: [127.0.0.1, 192.168.30.0/24]}
# mqtt: {broker: "broker.example.com:8883", topic: mine/sorter-2, username: sorter-2, password_credential: mqtt}

lanes:
  # A camera computer streams its frames.
  - name: coarse
    recipe: ../models/demo/recipe.yaml
    listen: "0.0.0.0:7451"
    allow: [192.168.20.11]
    deadline_ms: 40
    plc: {eject_on: reject}
    archive: {keep: [fault], every: 1000, quota_mb: 50000}

  # A grabber on this machine shares its buffers.
  - name: fine
    recipe: ../models/demo/recipe.yaml
    listen: "unix:state/fine.sock"
    deadline_ms: 15
    pair_timeout_ms: 10  # below the deadline, so that a missing frame is known in time
    # This ejector takes out the ore, so a stone in doubt is ejected too.
    plc: {eject_on: accept, on_fault: eject, on_suspect: eject}

  # Older cameras write files.
  - name: scavenger
    recipe: ../models/demo/older-line/recipe.yaml
    watch: incoming
    after: delete
    archive: {keep: [fault, reject]}
