# Scrapes the cluster of compose.yaml; see docs/monitoring.md.

global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: cuvee-controller
    static_configs:
      - targets: ["controller-1:9000", "controller-2:9000"]

  - job_name: cuvee-broker
    static_configs:
      - targets: ["broker:8099"]

  - job_name: cuvee-zookeeper
    static_configs:
      - targets: ["zookeeper-1:7000", "zookeeper-2:7000", "zookeeper-3:7000"]

  # Docker's DNS gives one address for each container of a service, so this follows --scale.
  - job_name: cuvee-minion
    dns_sd_configs:
      - names: [minion]
        type: A
        port: 9514
        refresh_interval: 15s
