# Alert rules for Prometheus. They expect the scrape job to be named oresight.
groups:
  - name: oresight
    rules:
      - alert: OresightDown
        expr: up{job="oresight"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. See systemctl status oresight."

      - alert: OresightLaneNotReady
        expr: oresight_lane_ready == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Lane {{ $labels.lane }} gives no verdicts that can be relied on. Its page says what to check."

      - alert: OresightAlarm
        expr: oresight_alarm == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The alarm {{ $labels.name }} stands. The page says what to check."

      - alert: OresightManyFaults
        expr: |
          sum without (cause) (rate(oresight_faults_total[5m]))
            / sum without (decision) (rate(oresight_results_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of lane {{ $labels.lane }}'s pairs cannot be inspected."

      - alert: OresightLateResults
        expr: rate(oresight_late_total[5m]) / sum without (decision) (rate(oresight_results_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of lane {{ $labels.lane }}'s results come too late for the ejector."

      - alert: OresightPlcMissesResults
        expr: increase(oresight_plc_missed_total[5m]) > 0 or increase(oresight_plc_late_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The PLC does not take all of lane {{ $labels.lane }}'s results in time."

      - alert: OresightDiskFilling
        expr: oresight_state_free_bytes < 500e6 or predict_linear(oresight_state_free_bytes[1h], 4 * 3600) < 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The journal's disk is nearly full, or will be within four hours."

      - alert: OresightRestarting
        expr: resets(oresight_uptime_seconds[30m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "The daemon keeps restarting. See journalctl -u oresight."
