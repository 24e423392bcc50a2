#!/usr/bin/env bash
# Checks temporal-config/deploy with the tools that will read it: promtool and docker-compose. Starts nothing.
set -euo pipefail
cd "$(dirname "$0")/.."
deploy=temporal-config/deploy

for tool in promtool docker-compose; do
  command -v $tool >/dev/null ||
    { echo "$tool is needed: Debian's prometheus has promtool, and conda-forge has docker-compose." >&2; exit 1; }
done

promtool check rules $deploy/alerts.yaml
promtool test rules test/unit/alert-rules.yaml

# The dashboard's queries, as rules, so that promtool parses them.
promtool check rules <(node -p "
  const queries = require('./$deploy/grafana-dashboard.json').panels.flatMap(({ targets }) => targets);
  const rules = queries.map(({ expr }, n) => ({ record: 'query' + n, expr: expr.replace(/[$]__\w+/g, '5m') }));
  JSON.stringify({ groups: [{ name: 'dashboard', rules }] })")

NEVERLOST_SECRET=x NEVERLOST_ADMIN_KEY=x POSTGRES_PASSWORD=x docker-compose -f $deploy/compose.yaml config --quiet
