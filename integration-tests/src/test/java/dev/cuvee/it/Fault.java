package dev.cuvee.it;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.ContainerNetwork;

/** What can befall a container, and how it is undone. */
enum Fault {
  KILL,
  PAUSE,
  CUT_OFF;

  void strike(Node node, String network) {
    DockerClient docker = node.getDockerClient();
    switch (this) {
      case KILL -> docker.killContainerCmd(node.id()).exec();
      case PAUSE -> docker.pauseContainerCmd(node.id()).exec();
      case CUT_OFF ->
          docker
              .disconnectFromNetworkCmd()
              .withNetworkId(network)
              .withContainerId(node.id())
              .exec();
    }
  }

  void heal(Node node, String network) {
    DockerClient docker = node.getDockerClient();
    switch (this) {
      case KILL -> docker.restartContainerCmd(node.id()).exec();
      case PAUSE -> docker.unpauseContainerCmd(node.id()).exec();
      case CUT_OFF ->
          docker
              .connectToNetworkCmd()
              .withNetworkId(network)
              .withContainerId(node.id())
              .withContainerNetwork(new ContainerNetwork().withAliases(node.service()))
              .exec();
    }
  }
}
