package dev.cuvee.cli.iceberg;

import com.google.common.collect.Maps;
import dev.cuvee.format.table.JsonSection;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that name a catalog and say what to do with its tables, as a picocli mixin. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class LakeOptions {
  @Option(names = "--uri", required = true, paramLabel = "URL", description = "The REST catalog.")
  String uri;

  @Option(
      names = "--property",
      paramLabel = "KEY=VALUE",
      description =
          "A property of Iceberg's client, such as warehouse, token, credential or s3.endpoint.")
  Map<String, String> properties = new LinkedHashMap<>();

  @Option(
      names = "--properties",
      paramLabel = "FILE",
      description = "A file of those, which keeps secrets off the command line.")
  @Nullable Path propertiesFile;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description =
          "A setting, such as expireSnapshots=5d, or those of a rollup. See docs/iceberg-tables.md.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--config", paramLabel = "FILE", description = "A JSON object of those.")
  @Nullable Path settingsFile;

  Map<String, String> properties() throws IOException {
    Properties stored = new Properties();
    if (propertiesFile != null) {
      stored.load(new StringReader(Files.readString(propertiesFile)));
    }
    stored.putAll(properties);
    return Maps.fromProperties(stored);
  }

  Map<String, String> settings() throws IOException {
    Map<String, String> all =
        new LinkedHashMap<>(
            settingsFile == null
                ? Map.of()
                : JsonSection.parse(Files.readString(settingsFile), settingsFile.toString())
                    .textsByKey());
    all.putAll(settings);
    return all;
  }
}
