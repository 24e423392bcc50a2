#!/bin/sh
# Creates Temporal's two databases, or brings them up to this tool's version. Safe to repeat.
# Reads SQL_HOST, SQL_PORT and SQL_PASSWORD.
set -eu

sql() {
  "${SQL_TOOL:-temporal-sql-tool}" --plugin postgres12 --user temporal --database "$database" "$@"
}

for pair in temporal:temporal temporal_visibility:visibility; do
  database=${pair%:*}
  sql create-database
  sql setup-schema --version 0.0
  sql update-schema --schema-name "postgresql/v12/${pair#*:}"
done
