package dev.cuvee.iceberg.projection;

import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.segments.OutdatedFiles;
import dev.cuvee.proto.SegmentRecord;
import java.util.Optional;

/** Finds the files that an Iceberg reader would read otherwise than our broker does. */
public final class Misreads {
  private final TableSnapshot table;
  private final OutdatedFiles outdated;

  public Misreads(TableSnapshot table) {
    this.table = table;
    outdated = new OutdatedFiles(table.storedConfig().ifUsable());
  }

  /** Why the table cannot be served now, and the command that mends it. */
  public Optional<String> problem() {
    Optional<String> cause = table.storedConfig().problem();
    if (table.isAttached()) {
      cause = Optional.of("It is attached, so read it through its own catalog");
    }
    if (cause.isEmpty() && !table.quarantined().isEmpty()) {
      cause =
          Optional.of(
              "Some of its files are damaged or missing. Run: cuvee quarantine " + table.name());
    }
    return cause
        .or(this::needsUpgrade)
        .map(text -> "Table %s cannot be read through Iceberg. %s".formatted(table.name(), text));
  }

  private Optional<String> needsUpgrade() {
    for (SegmentRecord segment : table.liveSegments()) {
      Optional<String> reason = outdated.reason(segment);
      if (reason.isPresent()) {
        return Optional.of(
            "%s. Run: cuvee table upgrade %s --wait".formatted(reason.get(), table.name()));
      }
    }
    return Optional.empty();
  }

  /** The version since which the table has had no such file. */
  long cleanSinceVersion() {
    return Steps.swaps(table)
        .filter(
            entry ->
                table.hiddenBy(entry).stream()
                    .anyMatch(
                        segment -> segment.hasQuarantine() || outdated.reason(segment).isPresent()))
        .mapToLong(History::lastVersion)
        .reduce(0, Math::max);
  }
}
