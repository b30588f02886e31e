package dev.cuvee.controller.retention;

import dev.cuvee.controller.catalog.Forgetting;
import com.google.common.base.Joiner;
import dev.cuvee.controller.catalog.Catalog;
import dev.cuvee.controller.catalog.CatalogState;
import dev.cuvee.controller.catalog.NotLeaderException;
import dev.cuvee.controller.catalog.OutcomeUnknownException;
import dev.cuvee.controller.catalog.OutsideReplacements;
import dev.cuvee.controller.catalog.Replacement;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.controller.periodic.PeriodicTask;
import dev.cuvee.controller.store.DeepStore;
import dev.cuvee.controller.store.DeepStore.ListedFile;
import dev.cuvee.controller.store.TempFolder;
import dev.cuvee.proto.DroppedTable;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.LineageEntry.State;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the files in a table's trash for good. */
final class Trash {
  private final DeepStore store;

  Trash(DeepStore store) {
    this.store = store;
  }

  /** Deletes what has been there since this time or longer. Returns the files that stay. */
  Set<String> emptyThrough(String table, Instant time) throws IOException {
    List<ListedFile> files = store.listTrash(table);
    delete(table, files.stream().filter(file -> !file.since().isAfter(time)).toList());
    return files.stream()
        .filter(file -> file.since().isAfter(time))
        .map(ListedFile::name)
        .collect(Collectors.toSet());
  }

  /** Returns how many files went. */
  int empty(String table) throws IOException {
    List<ListedFile> files = store.listTrash(table);
    delete(table, files);
    return files.size();
  }

  private void delete(String table, List<ListedFile> files) throws IOException {
    store.inBulk(
        files,
        file -> {
          store.purge(table, file.name());
          return file;
        });
  }
}
