# Kafka, the five services, Prometheus and Grafana on one machine: see docs/deployment.md.
# Nothing here asks for a password, so every port is published on loopback alone.
name: growtwin

x-container: &container
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  cap_drop: [ALL]
  logging:
    driver: local # It rotates, which the default does not.

x-probe: &probe
  interval: 10s
  timeout: 5s
  start_period: 3m

x-settings: &settings
  GROWTWIN_KAFKA: kafka:29092
  GROWTWIN_HOST: 0.0.0.0
  GROWTWIN_ALLOW_UNAUTHENTICATED: "true"
  GROWTWIN_LOG_LEVEL: ${GROWTWIN_LOG_LEVEL:-INFO}

x-service: &service
  <<: *container
  build: { context: ., dockerfile: deploy/Dockerfile, target: service }
  init: true
  read_only: true
  tmpfs: [/tmp]
  depends_on:
    kafka: { condition: service_healthy }
  healthcheck:
    <<: *probe
    test:
      - CMD
      - python
      - -c
      - |
        import http.client, os, sys
        service = http.client.HTTPConnection("127.0.0.1", int(os.environ["GROWTWIN_HTTP_PORT"]))
        service.request("GET", "/ready")
        sys.exit(service.getresponse().status != 200)

services:
  kafka:
    <<: *container
    image: apache/kafka:4.2.1
    environment:
      CLUSTER_ID: Z3Jvd3R3aW4tbG9jYWwtMQ
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      # A broker tells its clients where to find it, and that differs for containers and the host.
      KAFKA_LISTENERS: CONTAINERS://:29092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:29092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "4"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: "4"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    expose: ["29092", "9093"]
    ports: ["127.0.0.1:9092:9092"]
    volumes: [kafka:/var/lib/kafka/data]
    stop_grace_period: 1m
    healthcheck:
      <<: *probe
      # Kafka's own tools would start a JVM each time. The services wait for the rest.
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/kafka/29092"]

  weather:
    <<: *service
    command: [serve, weather]
    environment:
      <<: *settings
      GROWTWIN_GRPC_PORT: "50051"
      GROWTWIN_HTTP_PORT: "9101"
      GROWTWIN_OPEN_METEO_URL: ${GROWTWIN_OPEN_METEO_URL:-}
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:9101:9101"]
    volumes: [cache:/cache]

  twin:
    <<: *service
    command: [serve, twin]
    environment:
      <<: *settings
      GROWTWIN_GRPC_PORT: "50052"
      GROWTWIN_HTTP_PORT: "9102"
      GROWTWIN_MODELS_DIR: /models
    ports: ["127.0.0.1:50052:50052", "127.0.0.1:9102:9102"]
    volumes: [cache:/cache, models:/models:ro]

  planner:
    <<: *service
    build: { context: ., dockerfile: deploy/Dockerfile, target: planner }
    command: [serve, planner]
    environment:
      <<: *settings
      GROWTWIN_GRPC_PORT: "50053"
      GROWTWIN_HTTP_PORT: "9103"
      GROWTWIN_MODELS_DIR: /models
      GROWTWIN_PLANNER_WORKERS: ${GROWTWIN_PLANNER_WORKERS:-1}
    ports: ["127.0.0.1:50053:50053", "127.0.0.1:9103:9103"]
    volumes: [cache:/cache, models:/models]

  weeding:
    <<: *service
    command: [serve, weeding]
    environment:
      <<: *settings
      GROWTWIN_GRPC_PORT: "50054"
      GROWTWIN_HTTP_PORT: "9104"
    ports: ["127.0.0.1:50054:50054", "127.0.0.1:9104:9104"]
    volumes: [cache:/cache]

  metrics:
    <<: *service
    command: [serve, metrics]
    environment:
      <<: *settings
      GROWTWIN_GRPC_PORT: "50055"
      GROWTWIN_HTTP_PORT: "9105"
    ports: ["127.0.0.1:50055:50055", "127.0.0.1:9105:9105"]
    volumes: [cache:/cache]

  devices:
    <<: *service
    profiles: [devices]
    command: [devices, --history-days, "${DEVICES_HISTORY_DAYS:-100}"]
    environment:
      GROWTWIN_KAFKA: kafka:29092
      GROWTWIN_CLIENT_WEATHER: weather:50051
      GROWTWIN_CLIENT_TWIN: twin:50052
      GROWTWIN_CLIENT_WEEDING: weeding:50054
      GROWTWIN_CLIENT_TLS: "false"
    volumes: [cache:/cache]
    depends_on:
      weather: { condition: service_healthy }
      twin: { condition: service_healthy }
      weeding: { condition: service_healthy }
    healthcheck: { disable: true } # It listens on nothing.

  prometheus:
    <<: *container
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=400d # A whole season, and the one before.
      - --storage.tsdb.retention.size=10GB
      - --web.listen-address=:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes: [./deploy/prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *container
    image: grafana/grafana:12.3.1
    env_file: [deploy/grafana/grafana.env]
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on: [prometheus]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  kafka: # All of growtwin's state.
  models:
  cache:
  prometheus:
  grafana:
