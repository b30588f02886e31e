package dev.cuvee.cli.client;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The {@code --controller} option and the credentials, as a picocli mixin. Their {@code order}
 * lists them after a command's own options.
 */
public final class ControllerOption {
  @Option(
      names = "--controller",
      order = 1,
      paramLabel = "URL",
      defaultValue = "${env:CUVEE_CONTROLLER:-http://localhost:9000}",
      description = "Default: $CUVEE_CONTROLLER, or http://localhost:9000.")
  String url = "";

  @Mixin LoginOptions login = new LoginOptions();

  public ControllerClient client() {
    return clientAt(url);
  }

  /** With the same credentials, at an address that other flags gave. */
  public ControllerClient clientAt(String address) {
    return new ControllerClient(address, login.login(null));
  }
}
