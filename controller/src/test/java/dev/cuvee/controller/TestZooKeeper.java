package dev.cuvee.controller;

import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

/** Real ZooKeeper servers for tests. */
public final class TestZooKeeper {
  private TestZooKeeper() {}

  /** Listens on a free port, on loopback only. */
  public static TestingServer start() throws Exception {
    Map<String, Object> loopback = Map.of("clientPortAddress", "127.0.0.1");
    return new TestingServer(
        new InstanceSpec(null, -1, -1, -1, true, -1, -1, -1, loopback, "127.0.0.1"), true);
  }
}
