package dev.cuvee.cli.role;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** Reads a server's settings from Java properties in UTF-8. */
final class ConfigFile {
  private ConfigFile() {}

  /** A key without a value counts as absent. */
  static Map<String, String> read(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new InvalidInputException(file + " is a folder, not a config file");
    }
    String text = new String(Files.readAllBytes(file), UTF_8);
    if (text.indexOf('\0') >= 0) {
      throw new InvalidInputException(file + " is not UTF-8 text");
    }
    Properties properties = new Properties();
    // A byte order mark would become part of the first key.
    properties.load(new StringReader(text.replaceFirst("^\uFEFF", "")));
    Map<String, String> settings = new HashMap<>();
    properties.forEach((key, value) -> settings.put(key.toString(), value.toString().strip()));
    settings.values().removeIf(String::isEmpty);
    return settings;
  }
}
