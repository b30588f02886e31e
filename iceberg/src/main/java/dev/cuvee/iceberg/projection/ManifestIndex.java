package dev.cuvee.iceberg.projection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Remembers which files each manifest has, as hashes. Iceberg reads every manifest to remove a
 * file, unless it gets the entry as it was read from its manifest.
 */
final class ManifestIndex {
  private Map<String, long[]> hashesByManifest = Map.of();

  /** The entries that the current snapshot has for these locations. */
  List<DataFile> find(Table table, Set<String> locations) throws IOException {
    long[] wanted = locations.stream().mapToLong(ManifestIndex::hash).toArray();
    List<DataFile> found = new ArrayList<>();
    for (ManifestFile manifest : refresh(table)) {
      long[] hashes = requireNonNull(hashesByManifest.get(manifest.path()));
      if (Arrays.stream(wanted).anyMatch(hash -> Arrays.binarySearch(hashes, hash) >= 0)) {
        try (CloseableIterable<DataFile> files =
            ManifestFiles.read(manifest, table.io(), table.specs())) {
          Iterables.addAll(
              found, Iterables.filter(files, file -> locations.contains(file.location())));
        }
      }
    }
    return found;
  }

  /** Reads the current snapshot's manifests that are new to it, and returns all of them. */
  List<ManifestFile> refresh(Table table) throws IOException {
    List<ManifestFile> manifests =
        table.currentSnapshot() == null
            ? List.of()
            : table.currentSnapshot().dataManifests(table.io());
    Map<String, long[]> current = new HashMap<>();
    for (ManifestFile manifest : manifests) {
      long[] known = hashesByManifest.get(manifest.path());
      current.put(manifest.path(), known != null ? known : hashesOf(manifest, table));
    }
    hashesByManifest = current;
    return manifests;
  }

  private static long[] hashesOf(ManifestFile manifest, Table table) throws IOException {
    try (CloseableIterable<String> locations =
        ManifestFiles.readPaths(manifest, table.io(), table.specs())) {
      return Streams.stream(locations).mapToLong(ManifestIndex::hash).sorted().toArray();
    }
  }

  private static long hash(String location) {
    return Hashing.farmHashFingerprint64().hashString(location, UTF_8).asLong();
  }
}
