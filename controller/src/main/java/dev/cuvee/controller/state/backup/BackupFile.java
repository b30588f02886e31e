package dev.cuvee.controller.state.backup;

import dev.cuvee.controller.state.deepstore.RecoveryArea;
import dev.cuvee.proto.CatalogIdentity;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A backup or a piece of the journal in the deep store, as its name describes it. A catalog numbers
 * its changes from 1, and a file holds the changes {@code first} to {@code last}. A backup holds
 * the state after all of them, so its {@code first} is 0.
 *
 * @param generation orders the catalogs that have used one store
 * @param isDraft the write was cut short
 */
record BackupFile(
    String name, int generation, String catalogId, long first, long last, boolean isDraft) {
  private static final Pattern NAME =
      Pattern.compile(
          "(\\d{1,9})_([\\p{XDigit}-]+)_(\\d{1,18})_(\\d{1,18})\\.(?:backup|journal)(\\..+)?");

  static String backupName(CatalogIdentity catalog) {
    return name(catalog, 0, catalog.getSequence(), "backup");
  }

  static String journalName(CatalogIdentity catalog, long first, long last) {
    return name(catalog, first, last, "journal");
  }

  /** In order of generation and then of their last change. Files with other names are ignored. */
  static List<BackupFile> listIn(RecoveryArea area) throws IOException {
    return area.list().stream()
        .map(NAME::matcher)
        .filter(Matcher::matches)
        .map(
            name ->
                new BackupFile(
                    name.group(),
                    Integer.parseInt(name.group(1)),
                    name.group(2),
                    Long.parseLong(name.group(3)),
                    Long.parseLong(name.group(4)),
                    name.group(5) != null))
        .sorted(Comparator.comparingInt(BackupFile::generation).thenComparingLong(BackupFile::last))
        .toList();
  }

  boolean isBackup() {
    return first == 0 && !isDraft;
  }

  /** Whether it is a journal file that holds the change after {@code sequence}. */
  boolean continues(long sequence) {
    return first > 0 && !isDraft && first <= sequence + 1 && last > sequence;
  }

  private static String name(CatalogIdentity catalog, long first, long last, String kind) {
    return String.format(
        Locale.ROOT,
        "%04d_%s_%012d_%012d.%s",
        catalog.getGeneration(),
        catalog.getId(),
        first,
        last,
        kind);
  }
}
