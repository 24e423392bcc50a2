# enable-template
#
# The Temporal server's static configuration, on PostgreSQL. compose.yaml and `npm run test:postgres`
# both use this file as it is. The server fills in the template from its environment.
{{- $port := int (default "7233" (env "SERVER_PORT")) }}
{{- $bind := default "127.0.0.1" (env "BIND_ON_IP") }}

log:
  stdout: true
  # `info` writes several lines for each task queue that is loaded, and there are thousands.
  level: warn

persistence:
  # Fixed for the life of the cluster. A shard writes one transition at a time, so this bounds the
  # cluster's rate. Each idle shard costs memory and polling, so one machine wants far fewer.
  numHistoryShards: {{ default "512" (env "NUM_HISTORY_SHARDS") }}
  defaultStore: temporal
  # A database of its own, so that it can move to another server when lists and counts grow heavy.
  visibilityStore: temporal_visibility
  datastores:
    {{- range $database, $connections := dict "temporal" 20 "temporal_visibility" 10 }}
    {{ $database }}:
      sql:
        pluginName: postgres12
        databaseName: {{ $database }}
        connectAddr: {{ default "127.0.0.1:5432" (env "POSTGRES_ADDRESS") | quote }}
        connectProtocol: tcp
        user: temporal
        password: {{ env "POSTGRES_PASSWORD" | quote }}
        # For each service of each server. All of them together must fit PostgreSQL's max_connections.
        maxConns: {{ $connections }}
        # A herd would otherwise begin by opening connections.
        maxIdleConns: {{ $connections }}
        # After a failover of the database, no connection stays with the old primary for longer.
        maxConnLifetime: 1h
    {{- end }}

global:
  membership:
    broadcastAddress: {{ default $bind (env "TEMPORAL_BROADCAST_ADDRESS") | quote }}
  metrics:
    prometheus:
      timerType: histogram
      listenAddress: "{{ $bind }}:{{ add $port 10 }}"
  {{- if env "SERVER_TLS_CERT" }}
  tls:
    frontend:
      server:
        certFile: {{ env "SERVER_TLS_CERT" | quote }}
        keyFile: {{ env "SERVER_TLS_KEY" | quote }}
        {{- with env "SERVER_TLS_CLIENT_CA" }}
        requireClientAuth: true
        clientCaFiles: [{{ quote . }}]
        {{- end }}
  {{- end }}
  {{- with env "SERVER_JWKS_URL" }}
  # An API key is then a JWT whose `permissions` claim lists `<namespace>:<role>`.
  authorization:
    authorizer: default
    claimMapper: default
    jwtKeyProvider:
      keySourceURIs: [{{ quote . }}]
      refreshInterval: 1m
  {{- end }}

# Only the frontend's port is for clients. The others trust every caller: keep them on a private network.
# The server's own workers use the internal frontend, and so need no certificate or key.
services:
  {{- range $index, $service := list "frontend" "history" "matching" "worker" "internal-frontend" }}
  {{ $service }}:
    rpc:
      grpcPort: {{ add $port $index }}
      membershipPort: {{ add $port $index 5 }}
      bindOnIP: {{ quote $bind }}
  {{- end }}

clusterMetadata:
  enableGlobalNamespace: false
  # The most clusters that can ever replicate with each other. Like the name, it cannot change later.
  failoverVersionIncrement: 10
  masterClusterName: primary
  currentClusterName: primary
  clusterInformation:
    primary:
      enabled: true
      initialFailoverVersion: 1
      rpcAddress: "127.0.0.1:{{ $port }}"

dynamicConfigClient:
  filepath: {{ env "DYNAMIC_CONFIG_FILE_PATH" | quote }}
  pollInterval: 10s
