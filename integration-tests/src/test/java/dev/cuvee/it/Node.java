package dev.cuvee.it;

import com.github.dockerjava.api.command.InspectContainerResponse;
import java.io.IOException;
import java.util.List;
import org.testcontainers.containers.ContainerState;

/** The container of one Compose service. Its published port changes when it restarts. */
record Node(String service, String id) implements ContainerState {
  private static final int CONTROLLER_PORT = 9000;
  private static final int BROKER_PORT = 8099;

  String url() {
    return "http://127.0.0.1:" + getMappedPort(getExposedPorts().get(0));
  }

  /** Runs the image's check now; the engine's own verdict lags behind a fault. */
  boolean passesHealthCheck() throws IOException, InterruptedException {
    return execInContainer("health").getExitCode() == 0;
  }

  @Override
  public List<Integer> getExposedPorts() {
    return List.of(service.equals("broker") ? BROKER_PORT : CONTROLLER_PORT);
  }

  @Override
  public InspectContainerResponse getContainerInfo() {
    return getDockerClient().inspectContainerCmd(id).exec();
  }
}
