package dev.cuvee.controller.work.load;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.cuvee.controller.state.catalog.LoadedFileIndex;
import dev.cuvee.ingest.rows.HivePartition;
import dev.cuvee.proto.LoadedFileRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the loaded files with a new segment's content. One may be the same file, renamed. */
final class EqualFiles {
  private final LoadedFileIndex loadedFiles;

  /** Thousands of partitions may hold equal bytes, so each hash is looked up once. */
  private final Map<String, ListMultimap<HivePartition, LoadedFileRecord>> byContent =
      new HashMap<>();

  EqualFiles(LoadedFileIndex loadedFiles) {
    this.loadedFiles = loadedFiles;
  }

  Iterable<LoadedFileRecord> inSamePartition(StoredSegment stored) {
    return possiblyRenamed(stored, withContentOf(stored).get(stored.origin().partition()));
  }

  /** A path without partition folders, such as that of most uploads, does not tell files apart. */
  Iterable<LoadedFileRecord> whereOneHasNoPartition(StoredSegment stored) {
    ListMultimap<HivePartition, LoadedFileRecord> all = withContentOf(stored);
    return possiblyRenamed(
        stored, stored.origin().partition().isEmpty() ? all.values() : all.get(HivePartition.NONE));
  }

  private static Iterable<LoadedFileRecord> possiblyRenamed(
      StoredSegment stored, Iterable<LoadedFileRecord> equal) {
    return stored.origin().hasFixedName()
        ? List.of()
        : Iterables.filter(equal, stored::mayHaveMovedFrom);
  }

  private ListMultimap<HivePartition, LoadedFileRecord> withContentOf(StoredSegment stored) {
    return byContent.computeIfAbsent(
        stored.origin().sha256(),
        sha256 ->
            Multimaps.index(
                loadedFiles.withContent(sha256), each -> StoredSegment.originOf(each).partition()));
  }
}
