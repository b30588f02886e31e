package dev.cuvee.iceberg.projection;

import com.google.common.base.Splitter;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import dev.cuvee.controller.state.deepstore.StoreFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;

/**
 * Deletes the metadata files of a generation that no reader can still need. A file's name has the
 * table version at which it was written. A snapshot uses only manifests of its parent, or ones
 * written for it. So a file from before the oldest snapshot is needed only if that snapshot has it.
 */
record MetadataSweep(DeepStore store, StoreFolder folder, String generation) {
  static String filePrefix(String generation, long version) {
    return generation + "_" + version + "_";
  }

  /** Spares what the current metadata needs, and what readers were given since this time. */
  void run(Served current, Instant givenSince) throws IOException {
    List<String> files =
        folder.list().stream()
            .map(ListedFile::name)
            .filter(name -> name.startsWith(generation))
            .toList();
    List<String> oldMetadata =
        files.stream()
            .filter(
                name -> name.endsWith(Served.SUFFIX) && timeIn(name) < givenSince.toEpochMilli())
            .toList();
    Optional<String> thenCurrent =
        oldMetadata.stream()
            .max(
                Comparator.comparingLong(MetadataSweep::timeIn)
                    .thenComparingLong(MetadataSweep::versionIn));
    if (thenCurrent.isEmpty()) {
      return;
    }
    StoreIO io = new StoreIO(store, folder);
    Set<String> spared = new HashSet<>();
    long keptFromVersion = Long.MAX_VALUE;
    // A file that the catalog never took may pass for the earlier one, so both are looked at.
    for (Served served : List.of(current, Served.read(io, thenCurrent.get()))) {
      spared.add(served.file());
      List<Snapshot> snapshots = served.parse().snapshots();
      keptFromVersion =
          Math.min(
              keptFromVersion,
              versionIn(
                  snapshots.isEmpty() ? served.file() : snapshots.get(0).manifestListLocation()));
      snapshots.stream()
          .limit(1)
          .flatMap(oldest -> oldest.allManifests(io).stream())
          .forEach(manifest -> spared.add(StoreIO.nameOf(manifest.path())));
    }
    long boundary = keptFromVersion;
    Stream<String> oldManifests =
        files.stream().filter(name -> !name.endsWith(Served.SUFFIX) && versionIn(name) < boundary);
    store.forEach(
        Stream.concat(oldMetadata.stream(), oldManifests)
            .filter(name -> !spared.contains(name))
            .toList(),
        folder::delete);
  }

  private static long versionIn(String location) {
    return numberIn(StoreIO.nameOf(location), 1);
  }

  /** Only the name of a metadata file has a time. */
  private static long timeIn(String name) {
    return numberIn(name, 2);
  }

  private static long numberIn(String name, int position) {
    return Long.parseLong(Splitter.on('_').splitToList(name).get(position));
  }
}
