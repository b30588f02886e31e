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

/**
 * Finds the loaded files that have an arrival's content, and so may be that file at another path.
 */
final class EqualFiles {
  private final LoadedFileIndex sources;

  /** Thousands of partitions may hold equal bytes, so each hash is looked up once. */
  private final Map<String, ListMultimap<HivePartition, LoadedFileRecord>> byContent =
      new HashMap<>();

  EqualFiles(LoadedFileIndex sources) {
    this.sources = sources;
  }

  Iterable<LoadedFileRecord> inSamePartition(StoredSegment arrival) {
    return movedHere(arrival, withContentOf(arrival).get(arrival.origin().partition()));
  }

  /** A path without partition folders, such as that of most uploads, does not tell files apart. */
  Iterable<LoadedFileRecord> whereOneHasNoPartition(StoredSegment arrival) {
    ListMultimap<HivePartition, LoadedFileRecord> all = withContentOf(arrival);
    return movedHere(
        arrival,
        arrival.origin().partition().isEmpty() ? all.values() : all.get(HivePartition.NONE));
  }

  private static Iterable<LoadedFileRecord> movedHere(
      StoredSegment arrival, Iterable<LoadedFileRecord> equal) {
    return arrival.origin().hasFixedName()
        ? List.of()
        : Iterables.filter(equal, arrival::mayHaveMovedFrom);
  }

  private ListMultimap<HivePartition, LoadedFileRecord> withContentOf(StoredSegment arrival) {
    return byContent.computeIfAbsent(
        arrival.origin().sha256(),
        sha256 ->
            Multimaps.index(
                sources.withContent(sha256), each -> LoadPlanner.originOf(each).partition()));
  }
}
