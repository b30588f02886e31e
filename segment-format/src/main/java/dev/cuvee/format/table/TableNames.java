package dev.cuvee.format.table;

import dev.cuvee.format.InvalidInputException;
import java.util.regex.Pattern;

/** A table is known by its raw name, {@code events}, and its typed name, {@code events_OFFLINE}. */
public final class TableNames {
  private static final String TYPE_SUFFIX = "_OFFLINE";
  private static final Pattern SAFE = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_-]{0,99}");

  /** These would be mistaken for a typed name, the trash folder or a REST route. */
  private static final Pattern RESERVED =
      Pattern.compile(".*_(OFFLINE|REALTIME)|(?i:Deleted_Segments)|livebrokers");

  private TableNames() {}

  public static String raw(String name) {
    return name.endsWith(TYPE_SUFFIX)
        ? name.substring(0, name.length() - TYPE_SUFFIX.length())
        : name;
  }

  public static String typed(String name) {
    return raw(name) + TYPE_SUFFIX;
  }

  /** A raw name becomes a folder, a znode and a part of URLs, so it is kept plain. */
  public static String checked(String rawName) {
    if (!SAFE.matcher(rawName).matches()) {
      throw new InvalidInputException(
          "'"
              + rawName
              + "' is not a valid name; use up to 100 ASCII letters, digits, '_' and '-'");
    }
    if (RESERVED.matcher(rawName).matches()) {
      throw new InvalidInputException("'" + rawName + "' is reserved; choose another name");
    }
    return rawName;
  }
}
