shifts: {time_zone: Europe/Oslo, starts: {day: "06:00", night: "18:30"}}
lanes:
  - {name: main, recipe: r.yaml, watch: in, archive: {every: 1, lossy_quota_mb: 9}}
