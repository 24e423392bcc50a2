# Prometheus rules for neverlost's objectives. docs/operations.md has an entry for each alert.
# They expect one deployment, scraped as the job `neverlost`.
#
# An objective alerts when its 30-day budget burns 14.4 times too fast, which is 2% of it in an hour,
# over both the last hour and the last five minutes. The short window ends the alert soon after the cause.
groups:
  - name: neverlost-objectives
    rules:
      - alert: NeverlostDispatchLate
        expr: |
          1 - sum(rate(neverlost_dispatch_lag_seconds_bucket{le=~"2(\\.0)?"}[1h]))
            / sum(rate(neverlost_dispatch_lag_seconds_count[1h])) > 14.4 * 0.01
          and
          1 - sum(rate(neverlost_dispatch_lag_seconds_bucket{le=~"2(\\.0)?"}[5m]))
            / sum(rate(neverlost_dispatch_lag_seconds_count[5m])) > 14.4 * 0.01
        for: 2m
        labels: { severity: page }
        annotations:
          summary: Too many runs are dispatched more than 2 s late.

      - alert: NeverlostDispatchLagHigh
        expr: |
          1 - sum(rate(neverlost_dispatch_lag_seconds_bucket{le=~"2(\\.0)?"}[6h]))
            / sum(rate(neverlost_dispatch_lag_seconds_count[6h])) > 0.01
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: Over six hours, fewer than 99% of runs were dispatched within 2 s.

      - alert: NeverlostDispatchErrors
        expr: |
          sum(rate(neverlost_gateway_calls_total{code="UNAVAILABLE"}[1h]))
            / sum(rate(neverlost_gateway_calls_total[1h])) > 14.4 * 0.0001
          and
          sum(rate(neverlost_gateway_calls_total{code="UNAVAILABLE"}[5m]))
            / sum(rate(neverlost_gateway_calls_total[5m])) > 14.4 * 0.0001
        for: 2m
        labels: { severity: page }
        annotations:
          summary: The gateway fails calls from tenants' workers.

      - alert: NeverlostApiErrors
        expr: |
          sum(rate(neverlost_api_requests_total{status=~"5.."}[1h]))
            / sum(rate(neverlost_api_requests_total[1h])) > 14.4 * 0.0005
          and
          sum(rate(neverlost_api_requests_total{status=~"5.."}[5m]))
            / sum(rate(neverlost_api_requests_total[5m])) > 14.4 * 0.0005
        for: 2m
        labels: { severity: page }
        annotations:
          summary: The API answers too many calls with 5xx.

      - alert: NeverlostApiSlow
        expr: |
          1 - sum by (kind) (
              rate(neverlost_api_latency_seconds_bucket{kind="read", le="0.1"}[30m])
              or rate(neverlost_api_latency_seconds_bucket{kind="write", le="0.25"}[30m])
            ) / sum by (kind) (rate(neverlost_api_latency_seconds_count[30m])) > 0.01
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Over 1% of {{ $labels.kind }}s are slower than their objective.

  # An outage yields no slow or failed events to count, so these watch for the silence.
  - name: neverlost-health
    rules:
      - alert: NeverlostRoleDown
        expr: |
          label_replace(absent(neverlost_info{role="api"} and on (instance) neverlost_ready == 1), "role", "api", "", "")
          or label_replace(absent(neverlost_info{role="gateway"} and on (instance) neverlost_ready == 1), "role", "gateway", "", "")
          or label_replace(absent(neverlost_info{role="worker"} and on (instance) neverlost_ready == 1), "role", "worker", "", "")
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No {{ $labels.role }} is ready.

      - alert: NeverlostReplicaDown
        expr: up{job="neverlost"} == 0 or neverlost_ready == 0
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $labels.instance }} is down or not ready.'

      - alert: NeverlostPlatformBacklog
        expr: max(neverlost_platform_backlog_age_seconds) > 30
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Work waits more than 30 s for a platform worker.

      - alert: NeverlostSchedulesOverdue
        expr: max(neverlost_overdue_schedules) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Schedules should have woken and have not.

      - alert: NeverlostFiresMissed
        expr: sum(increase(neverlost_runs_ended_total{state="MISSED", trigger="SCHEDULE"}[15m])) > 0
        labels: { severity: ticket }
        annotations:
          summary: Fires were recorded as missed.

      - alert: NeverlostReplicasDiffer
        expr: count(count by (secret_id, tz_version) (neverlost_info)) > 1
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: Processes have different secrets or tz data.
