package dev.cuvee.cli.job;

import dev.cuvee.cli.client.LoginOptions;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Pinot's {@code LaunchDataIngestionJob}. */
@Command(
    name = "LaunchDataIngestionJob",
    description = "Load a folder of files into a table, as a job spec describes.",
    footer = {
      "%nExample:",
      "  cuvee LaunchDataIngestionJob -jobSpecFile job.yml -values day=2024-03-01"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class LaunchDataIngestionJob implements Callable<Integer> {
  @Option(
      names = {"-jobSpecFile", "-jobSpec"},
      required = true,
      paramLabel = "FILE",
      description = "The job spec, as YAML or JSON.")
  Path specFile;

  @Option(
      names = "-values",
      arity = "1..*",
      paramLabel = "KEY=VALUE",
      description = "Fills $${KEY} in the spec.")
  Map<String, String> values = new HashMap<>();

  @Option(
      names = "-propertyFile",
      paramLabel = "FILE",
      description = "More values, as Java properties. -values wins.")
  @Nullable Path propertyFile;

  @Option(
      names = "--controller",
      paramLabel = "URL",
      description = "The controller, in place of the spec's pinotClusterSpecs.")
  @Nullable String controller;

  @Mixin LoginOptions login;

  @Spec CommandSpec command;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (propertyFile != null) {
      Properties properties = new Properties();
      try (Reader text = Files.newBufferedReader(propertyFile)) {
        properties.load(text);
      }
      properties.forEach((key, value) -> values.putIfAbsent(key.toString(), value.toString()));
    }
    JobSpec spec = JobSpecFile.read(specFile, values);
    new IngestionJob(
            spec, controller, login.login(spec.authToken()), command.commandLine().getOut())
        .run();
    return 0;
  }
}
