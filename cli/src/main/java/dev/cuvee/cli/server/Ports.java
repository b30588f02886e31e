package dev.cuvee.cli.server;

import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/**
 * Checks a port before a server binds it, because servers report a clash with long stack traces.
 */
final class Ports {
  private Ports() {}

  /** The usual port if it is free, and otherwise 0, with which a server picks a free one. */
  static int usualOrFree(String host, int usual) {
    try {
      requireFree(host, usual, "A server");
      return usual;
    } catch (InvalidInputException taken) {
      return 0;
    }
  }

  static void requireFree(String host, int port, String user) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(host, port));
    } catch (IOException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "%s cannot listen on %s:%d: %s".formatted(user, host, port, e.getMessage()), e);
    }
  }
}
