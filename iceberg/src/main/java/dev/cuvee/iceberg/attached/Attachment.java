package dev.cuvee.iceberg.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.Settings;
import dev.cuvee.iceberg.maintain.Policy;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * An attached table's settings.
 *
 * @param table its name in its catalog
 */
record Attachment(Connection connection, String table, Policy policy) {
  private static final String PROPERTY = "catalog.";
  private static final Set<String> NOT_POLICY =
      Set.of("uri", "table", "schedule", "minionInstanceTag");

  /**
   * Others could have the controller load a class, or send one of its own environment variables.
   */
  private static final Pattern ALLOWED_PROPERTY =
      Pattern.compile(
          "warehouse|prefix|token|credential|scope|audience|resource|oauth2-server-uri|client\\.region|header\\..+|s3\\.[\\w.-]+|rest\\.auth\\.basic\\.\\w+|rest\\.client\\.[\\w-]+-ms|token-(refresh|exchange)-enabled");

  /** How a catalog is reached. */
  record Connection(String uri, Map<String, String> properties) {
    static Connection parse(Map<String, String> settings) {
      Map<String, String> properties = new HashMap<>();
      settings.forEach(
          (key, value) -> {
            if (key.startsWith(PROPERTY)) {
              properties.put(key.substring(PROPERTY.length()), value);
            }
          });
      properties.forEach(
          (key, value) -> {
            if (value.startsWith("env:")
                || !(ALLOWED_PROPERTY.matcher(key).matches()
                    || (key.equals("rest.auth.type") && value.matches("none|basic|oauth2")))) {
              throw new InvalidInputException(
                  "A cluster does not take this value for the catalog property %s; docs/iceberg-tables.md lists what it takes"
                      .formatted(key));
            }
          });
      return new Connection(required(settings, "uri"), properties);
    }

    @Override
    public String toString() {
      return uri;
    }
  }

  static Attachment of(TableConfig config) {
    return parse(requireNonNull(config.tasks().get(TableConfig.ATTACHED_TASK_TYPE)));
  }

  static Attachment parse(Map<String, String> settings) {
    return new Attachment(
        Connection.parse(settings), required(settings, "table"), policyIn(settings));
  }

  static Policy policyIn(Map<String, String> settings) {
    return Policy.parse(
        Maps.filterKeys(settings, key -> !NOT_POLICY.contains(key) && !key.startsWith(PROPERTY)));
  }

  private static String required(Map<String, String> settings, String key) {
    return new Settings(settings)
        .get(key)
        .orElseThrow(() -> new InvalidInputException("An attached table needs the setting " + key));
  }
}
