# For `promtool test rules`. Each case has the alert fire, and has it keep quiet just short of that.
rule_files: [../../temporal-config/deploy/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: 0.5% of runs late, then 50%, then none
    interval: 1m
    input_series:
      - series: neverlost_dispatch_lag_seconds_count
        values: 0+1000x200
      - series: neverlost_dispatch_lag_seconds_bucket{le="2"}
        values: 0+995x100 100000+500x39 120500+1000x59
    alert_rule_test:
      - { eval_time: 100m, alertname: NeverlostDispatchLate }
      - { eval_time: 100m, alertname: NeverlostDispatchLagHigh }
      - eval_time: 130m
        alertname: NeverlostDispatchLate
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: Too many runs are dispatched more than 2 s late. }
      - { eval_time: 147m, alertname: NeverlostDispatchLate }
      - eval_time: 147m
        alertname: NeverlostDispatchLagHigh
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: 'Over six hours, fewer than 99% of runs were dispatched within 2 s.' }

  - name: callers' own mistakes, then ours
    interval: 1m
    input_series:
      - { series: 'neverlost_api_requests_total{status="429"}', values: 0+1000x90 }
      - { series: 'neverlost_api_requests_total{status="503"}', values: 0+1x60 160+100x29 }
      - { series: 'neverlost_gateway_calls_total{code="UNAUTHENTICATED"}', values: 0+1000x90 }
      - { series: 'neverlost_gateway_calls_total{code="UNAVAILABLE"}', values: 0+1x60 160+100x29 }
    alert_rule_test:
      - { eval_time: 60m, alertname: NeverlostApiErrors }
      - { eval_time: 60m, alertname: NeverlostDispatchErrors }
      - eval_time: 70m
        alertname: NeverlostApiErrors
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: The API answers too many calls with 5xx. }
      - eval_time: 70m
        alertname: NeverlostDispatchErrors
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: The gateway fails calls from tenants' workers. }

  - name: 200 ms is slow for a read and not for a write
    interval: 1m
    input_series:
      - { series: 'neverlost_api_latency_seconds_count{kind="read"}', values: 0+100x30 }
      - { series: 'neverlost_api_latency_seconds_bucket{kind="read", le="0.1"}', values: 0+90x30 }
      - { series: 'neverlost_api_latency_seconds_bucket{kind="read", le="0.25"}', values: 0+100x30 }
      - { series: 'neverlost_api_latency_seconds_count{kind="write"}', values: 0+100x30 }
      - { series: 'neverlost_api_latency_seconds_bucket{kind="write", le="0.1"}', values: 0+90x30 }
      - { series: 'neverlost_api_latency_seconds_bucket{kind="write", le="0.25"}', values: 0+100x30 }
    alert_rule_test:
      - eval_time: 20m
        alertname: NeverlostApiSlow
        exp_alerts:
          - exp_labels: { severity: ticket, kind: read }
            exp_annotations: { summary: Over 1% of reads are slower than their objective. }

  - name: one of two workers is gone, and then the only gateway is not ready
    interval: 1m
    input_series:
      - { series: 'neverlost_info{instance="a", role="api"}', values: 1x30 }
      - { series: 'neverlost_info{instance="a", role="worker"}', values: 1x30 }
      - { series: 'neverlost_ready{instance="a"}', values: 1x30 }
      - { series: 'up{job="neverlost", instance="b"}', values: 0x30 }
      - { series: 'neverlost_info{instance="c", role="gateway"}', values: 1x30 }
      - { series: 'neverlost_ready{instance="c"}', values: 1x19 0x10 }
    alert_rule_test:
      - { eval_time: 5m, alertname: NeverlostReplicaDown }
      - { eval_time: 15m, alertname: NeverlostRoleDown }
      - eval_time: 15m
        alertname: NeverlostReplicaDown
        exp_alerts:
          - exp_labels: { severity: ticket, job: neverlost, instance: b }
            exp_annotations: { summary: b is down or not ready. }
      - eval_time: 22m
        alertname: NeverlostRoleDown
        exp_alerts:
          - exp_labels: { severity: page, role: gateway }
            exp_annotations: { summary: No gateway is ready. }

  - name: a herd passes, and then a backlog stays
    interval: 1m
    input_series:
      - { series: neverlost_platform_backlog_age_seconds, values: 0 40 40 0x7 40x10 }
      - { series: neverlost_overdue_schedules, values: 0 9 9 0x7 1x10 }
      - { series: 'neverlost_runs_ended_total{state="MISSED", trigger="JOB"}', values: 0+1x20 }
      - { series: 'neverlost_runs_ended_total{state="MISSED", trigger="SCHEDULE"}', values: 0x14 1x5 }
    alert_rule_test:
      - { eval_time: 2m, alertname: NeverlostPlatformBacklog }
      - { eval_time: 2m, alertname: NeverlostSchedulesOverdue }
      - { eval_time: 10m, alertname: NeverlostFiresMissed }
      - eval_time: 18m
        alertname: NeverlostPlatformBacklog
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: Work waits more than 30 s for a platform worker. }
      - eval_time: 18m
        alertname: NeverlostSchedulesOverdue
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: Schedules should have woken and have not. }
      - eval_time: 18m
        alertname: NeverlostFiresMissed
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: Fires were recorded as missed. }

  - name: a rotation that is never finished
    interval: 1m
    input_series:
      - { series: 'neverlost_info{instance="a", secret_id="aaaaaa", tz_version="2026f"}', values: 1x40 }
      - { series: 'neverlost_info{instance="b", secret_id="bbbbbb", tz_version="2026f"}', values: 1x40 }
    alert_rule_test:
      - { eval_time: 10m, alertname: NeverlostReplicasDiffer }
      - eval_time: 35m
        alertname: NeverlostReplicasDiffer
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: Processes have different secrets or tz data. }
