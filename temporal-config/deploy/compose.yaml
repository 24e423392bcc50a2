# neverlost on one machine, with PostgreSQL and a real Temporal server. See docs/production.md.
name: neverlost

x-role: &role
  image: neverlost
  pull_policy: never
  environment:
    TEMPORAL_ADDRESS: temporal:7233
    NEVERLOST_SECRET: ${NEVERLOST_SECRET:?make one with openssl rand -hex 32}
    NEVERLOST_PREVIOUS_SECRET: ${NEVERLOST_PREVIOUS_SECRET:-}
    NEVERLOST_ADMIN_KEY: ${NEVERLOST_ADMIN_KEY:?make one with openssl rand -hex 32}
    NEVERLOST_RETENTION: ${NEVERLOST_RETENTION:-30d}
    NEVERLOST_WEBHOOK_ALLOW: ${NEVERLOST_WEBHOOK_ALLOW:-}
  depends_on:
    setup: { condition: service_completed_successfully }
  restart: unless-stopped
  # A role drains for 25 s at most.
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 10s
    start_period: 30s

services:
  postgres:
    image: postgres:15
    # Five Temporal services have up to 30 connections each.
    command: [postgres, -c, max_connections=200, -c, shared_buffers=256MB]
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes: ['postgres:/var/lib/postgresql/data']
    restart: unless-stopped
    healthcheck:
      # Over TCP: the image's first start runs a temporary server that listens only on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, temporal]
      interval: 2s
      retries: 60

  schema:
    image: temporalio/admin-tools:1.31.0
    entrypoint: [sh, /create-schemas.sh]
    environment: { SQL_HOST: postgres, SQL_PORT: 5432, SQL_PASSWORD: *password }
    volumes: ['./create-schemas.sh:/create-schemas.sh:ro']
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    environment:
      TEMPORAL_SERVER_CONFIG_FILE_PATH: /etc/neverlost/server.yaml
      DYNAMIC_CONFIG_FILE_PATH: /etc/neverlost/dynamic-config.yaml
      TEMPORAL_SERVICES: frontend,history,matching,worker,internal-frontend
      # Its ports are not published, so only these containers reach it.
      TEMPORAL_ALLOW_NO_AUTH: 'true'
      BIND_ON_IP: 0.0.0.0
      POSTGRES_ADDRESS: postgres:5432
      POSTGRES_PASSWORD: *password
      NUM_HISTORY_SHARDS: ${NUM_HISTORY_SHARDS:-16}
    volumes:
      - ./server.yaml:/etc/neverlost/server.yaml:ro
      - ./dynamic-config.yaml:/etc/neverlost/dynamic-config.yaml:ro
    depends_on:
      schema: { condition: service_completed_successfully }
    restart: unless-stopped

  # It shows every tenant's data and asks for no key, so it stays on loopback.
  temporal-ui:
    image: temporalio/ui:2.49.1
    environment: { TEMPORAL_ADDRESS: 'temporal:7233' }
    ports: ['127.0.0.1:8233:8080']
    depends_on: [temporal]
    restart: unless-stopped

  setup:
    <<: *role
    build: { context: ../.., dockerfile: temporal-config/deploy/Dockerfile }
    pull_policy: build
    command: [setup]
    depends_on: [temporal]
    restart: 'no'
    healthcheck: { disable: true }

  api:
    <<: *role
    command: [start, --role, api]
    ports: ['${PUBLISH_ON:-127.0.0.1}:8080:8080']
    # Holds the key of the tenant `default`.
    volumes: ['api:/data']

  gateway:
    <<: *role
    command: [start, --role, gateway]
    ports: ['${PUBLISH_ON:-127.0.0.1}:7244:7244']

  worker:
    <<: *role
    command: [start, --role, worker]
    deploy: { replicas: 2 }

volumes:
  postgres:
  api:
