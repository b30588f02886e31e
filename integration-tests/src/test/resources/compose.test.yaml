# Added to docker/compose.yaml, so that eight JVMs start soon on a small machine.

x-small: &small
  environment:
    CUVEE_JAVA_OPTS: -Xms32m -Xmx384m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
    CUVEE_LOG: info
  # The name of a stopped container is not looked up outside.
  dns: 127.0.0.1

services:
  zookeeper-1: *small
  zookeeper-2: *small
  zookeeper-3: *small
  controller-1: *small
  controller-2: *small
  broker: *small
  minion: *small
