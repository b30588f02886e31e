package dev.cuvee.controller.state.deepstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import dev.cuvee.format.InvalidInputException;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The names of stored files and their folders. */
public final class FileNames {
  static final String TRASH = "Deleted_Segments";

  /** Table names have no dots, so this folder and the next cannot clash with a table's. */
  static final String BACKUPS = ".catalog";

  static final String SET_ASIDE = "Unsettled.Segments";

  /** With our suffix and an S3 server's temporary one, this fits a file system's 255 bytes. */
  private static final int MAX_STEM_LENGTH = 160;

  /** With an attempt's tag, this fits a stem. */
  private static final int MAX_TAGGED_LENGTH = 150;

  private static final Pattern UNSAFE_IN_STEM = Pattern.compile("^[._]|[^\\w.-]");
  private static final Pattern OUR_SUFFIX = Pattern.compile("\\.\\p{XDigit}{40}\\.parquet\\z");
  private static final Pattern PLAIN_NAME = Pattern.compile("[^./\\\\:\\x00][^/\\\\:\\x00]*");

  private FileNames() {}

  /** Readers take the name as a path, a URI or a glob, so only plain characters are kept. */
  static String unique(String segmentName, String tableId) {
    String stem = UNSAFE_IN_STEM.matcher(segmentName).replaceAll("-");
    return "%s.%s%s.parquet"
        .formatted(
            Ascii.truncate(stem, MAX_STEM_LENGTH, ""),
            ownerTag(tableId),
            UUID.randomUUID().toString().replace("-", ""));
  }

  /** Marks a name with the attempt that stores it, so that a sweep can tell whose file it is. */
  public static String tagged(String segmentName, String tag) {
    return Ascii.truncate(segmentName, MAX_TAGGED_LENGTH, "") + "." + tag;
  }

  public static boolean hasTag(String file, String tag) {
    return file.contains("." + tag + ".");
  }

  /** A new unique name with the same segment name in it as {@code file}. */
  static String another(String file, String tableId) {
    return unique(OUR_SUFFIX.matcher(file).replaceFirst(""), tableId);
  }

  /** Accepts the names that were made for this table id. */
  static Predicate<String> ownedBy(String tableId) {
    return Pattern.compile(".*\\." + ownerTag(tableId) + "\\p{XDigit}{32}\\.parquet")
        .asMatchPredicate();
  }

  private static String ownerTag(String tableId) {
    return Hashing.crc32c().hashString(tableId, UTF_8).toString();
  }

  /** Readers of a folder of Parquet files pass over a name that begins with an underscore. */
  static String icebergFolder(String tableId) {
    return "_iceberg-" + ownerTag(tableId);
  }

  /** The file that holds a cluster's id in its name. */
  static String mark(String id) {
    return ".cluster-" + checked(id);
  }

  static boolean isOurs(String name) {
    return OUR_SUFFIX.matcher(name).find();
  }

  /** Returns the name, if it can be that of a table's folder. */
  static String checkedTable(String table) {
    if (table.equalsIgnoreCase(TRASH)) {
      throw new InvalidInputException("A table cannot be named " + table);
    }
    return checked(table);
  }

  /** Returns the name, if it cannot lead anywhere but to a child of its folder. */
  static String checked(String name) {
    if (!PLAIN_NAME.matcher(name).matches()) {
      throw new InvalidInputException("'%s' cannot name a table or a file".formatted(name));
    }
    return name;
  }
}
