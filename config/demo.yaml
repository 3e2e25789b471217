# One lane that watches config/incoming. docs/configuration.md lists every key.
backend: auto
state: state
results: {listen: "127.0.0.1:7450"}
http: {listen: "127.0.0.1:7452"}  # the operator's page
lanes:
  - name: main
    recipe: ../models/demo/recipe.yaml
    watch: incoming
    pair_timeout_ms: 2000
