package dev.cuvee.cli.client;

import picocli.CommandLine.Option;

/** The {@code --controller} option, as a picocli mixin. */
public final class ControllerOption {
  @Option(
      names = "--controller",
      paramLabel = "URL",
      defaultValue = "${env:CUVEE_CONTROLLER:-http://localhost:9000}",
      description = "The controller. Default: $CUVEE_CONTROLLER, or http://localhost:9000.")
  String url = "";

  public ControllerClient client() {
    return new ControllerClient(url);
  }
}
