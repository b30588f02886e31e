package dev.cuvee.cli.role;

import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that starts servers and runs until it is stopped. Flags win over the config file. */
@Command(sortOptions = false, abbreviateSynopsis = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class ServerCommand implements Callable<Integer> {
  @Option(
      names = {"--config", "-configFileName", "-config"},
      paramLabel = "FILE",
      description = "Settings, as Java properties.")
  @Nullable Path configFile;

  @Option(
      names = {"--set", "-configOverride"},
      paramLabel = "KEY=VALUE",
      description = "One setting. May be repeated.")
  Map<String, String> overrides = new HashMap<>();

  @Spec CommandSpec command;

  /** Adds the settings that the command's own flags set. */
  abstract void applyFlags(Map<String, String> settings);

  /** Returns what to print, once all is ready. */
  abstract String start(Servers servers, Lifetime lifetime) throws Exception;

  @Override
  public final Integer call() throws Exception {
    Map<String, String> settings =
        configFile == null ? new HashMap<>() : ConfigFile.read(configFile);
    settings.putAll(overrides);
    applyFlags(settings);
    try (Lifetime lifetime = new Lifetime()) {
      command.commandLine().getOut().println(start(new Servers(settings, lifetime), lifetime));
      lifetime.runUntilStopped();
    }
    return 0;
  }

  static void putIfGiven(Map<String, String> settings, String key, @Nullable Object flag) {
    if (flag != null) {
      settings.put(key, flag.toString());
    }
  }
}
