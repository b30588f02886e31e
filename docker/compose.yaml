# A cluster on one machine. docker/up builds the image and starts this; see docs/operations.md.

x-role: &role
  image: ${CUVEE_IMAGE:-cuvee}
  restart: unless-stopped
  stop_grace_period: 1m
  cap_drop: [ALL]

x-config: &config ${CUVEE_CONFIG:-./cuvee.properties}:/etc/cuvee.properties:ro

x-zookeeper: &zookeeper
  <<: *role
  mem_limit: 1g

x-controller: &controller
  <<: *role
  command: controller --config /etc/cuvee.properties --data-dir /data/segments
  volumes: [*config, "deep-store:/data"]
  mem_limit: 2g

services:
  zookeeper-1:
    <<: *zookeeper
    command: zookeeper --config /etc/cuvee.properties --data-dir /data --id 1
    volumes: [*config, "zookeeper-1:/data"]
  zookeeper-2:
    <<: *zookeeper
    command: zookeeper --config /etc/cuvee.properties --data-dir /data --id 2
    volumes: [*config, "zookeeper-2:/data"]
  zookeeper-3:
    <<: *zookeeper
    command: zookeeper --config /etc/cuvee.properties --data-dir /data --id 3
    volumes: [*config, "zookeeper-3:/data"]

  controller-1:
    <<: *controller
    hostname: controller-1
    ports: ["127.0.0.1:${CUVEE_PORT-9000}:9000"]
  controller-2:
    <<: *controller
    hostname: controller-2
    ports: ["127.0.0.1:${CUVEE_SECOND_PORT-9001}:9000"]

  broker:
    <<: *role
    command: broker --config /etc/cuvee.properties --data-dir /data
    hostname: broker
    environment:
      # Queries run in child processes, outside this heap.
      CUVEE_JAVA_OPTS: -XX:MaxRAMPercentage=15
    volumes: [*config]
    ports: ["127.0.0.1:${CUVEE_BROKER_PORT-8099}:8099"]
    mem_limit: 4g

  minion:
    <<: *role
    command: minion --config /etc/cuvee.properties --data-dir /data
    volumes: [*config]
    mem_limit: ${CUVEE_MINION_MEMORY:-2g}

  # Only with COMPOSE_PROFILES=monitoring; see docs/monitoring.md.
  prometheus:
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    profiles: [monitoring]
    restart: unless-stopped
    cap_drop: [ALL]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:${PROMETHEUS_PORT-9090}:9090"]
    healthcheck:
      test: [CMD, promtool, query, instant, "http://127.0.0.1:9090", up]
      interval: 5s
      start_period: 2m
    mem_limit: 1g

volumes:
  prometheus:
  zookeeper-1:
  zookeeper-2:
  zookeeper-3:
  deep-store:
