# A belt sorter with 64 air valves. It suits the simulated one: run `oresight sorter --board 127.0.0.1:5020` beside the daemon.
http: {listen: "127.0.0.1:7452"}
lanes:
  - name: belt
    recipe: ../models/demo/bulk/stream.yaml
    listen: "127.0.0.1:7451"
    geometry: {mm_per_pixel: 0.4, speed_m_s: 3.5}
    nozzles: {eject_on: reject, count: 64, distance_mm: 400, lead_ms: 2, board: "127.0.0.1:5020"}
