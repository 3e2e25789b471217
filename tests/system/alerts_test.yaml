# For `promtool test rules`: one lane with every trouble, and one with none.
rule_files: [../../config/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="oresight"}', values: 0x30}
      - {series: 'oresight_alarm{name="camera_dim",lane="bad"}', values: 1x30}
      - {series: 'oresight_state_free_bytes', values: 9000000000-100000000x30}
      - {series: 'oresight_uptime_seconds', values: 9 5 9 5 9 5 9+60x24}
      - {series: 'oresight_lane_ready{lane="bad"}', values: 0x30}
      - {series: 'oresight_results_total{lane="bad",decision="accept"}', values: 0+600x30}
      - {series: 'oresight_faults_total{lane="bad",cause="missing_back"}', values: 0+10x30}
      - {series: 'oresight_late_total{lane="bad"}', values: 0+10x30}
      - {series: 'oresight_plc_missed_total{lane="bad"}', values: 0+1x30}
      - {series: 'oresight_lane_ready{lane="good"}', values: 1x30}
      - {series: 'oresight_results_total{lane="good",decision="accept"}', values: 0+600x30}
      - {series: 'oresight_faults_total{lane="good",cause="missing_back"}', values: 0+1x30}
      - {series: 'oresight_late_total{lane="good"}', values: 0+1x30}
      - {series: 'oresight_plc_missed_total{lane="good"}', values: 7x30}
    promql_expr_test:
      - expr: count by (lane) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{}', value: 3}
          - {labels: '{lane="bad"}', value: 5}
