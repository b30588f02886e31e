package dev.cuvee.minion.load;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Range;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.rows.HivePartition;
import dev.cuvee.minion.load.InputFolder.ListedFile;
import dev.cuvee.proto.ListLoadedRequest;
import dev.cuvee.proto.LoadedFile;
import dev.cuvee.proto.LoadedPage;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The table's records of the files that it has loaded from one folder. */
record KnownFiles(
    ListMultimap<String, LoadedFile> byUri,
    ListMultimap<String, LoadedFile> bySha256,
    Range<Long> expiredTimes) {
  /** A loaded file that is no longer at its path. */
  private record MissingFile(String recordId, HivePartition partition) {}

  static KnownFiles fetch(LoadCalls controller, String table, String folderUri) throws IOException {
    ListMultimap<String, LoadedFile> byUri = ArrayListMultimap.create(16, 1);
    ListMultimap<String, LoadedFile> bySha256 = ArrayListMultimap.create(16, 1);
    ListLoadedRequest.Builder next =
        ListLoadedRequest.newBuilder().setTable(table).setFolderUri(folderUri);
    LoadedPage page;
    do {
      page = controller.ask(loads -> loads.listLoaded(next.build()));
      for (LoadedFile file : page.getFilesList()) {
        byUri.put(file.getUri(), file);
        bySha256.put(file.getSha256(), file);
        next.setAfter(file);
      }
    } while (page.getFilesCount() > 0);
    return new KnownFiles(
        byUri, bySha256, Range.closedOpen(page.getExpiredFromMs(), page.getExpiredUntilMs()));
  }

  /** Whether reading the file again, with these settings, could change nothing. */
  boolean has(ListedFile entry, String settingsHash) {
    for (LoadedFile file : byUri.get(entry.uri())) {
      if (file.getFileVersion().equals(entry.version())
          && (file.getReadWith().isEmpty() || file.getReadWith().equals(settingsHash))) {
        return true;
      }
    }
    return false;
  }

  /** Whether the table would refuse the file as expired, given the time of its last row. */
  boolean wouldExpire(ListedFile entry, long endMs) {
    return expiredTimes.contains(endMs) && !byUri.containsKey(entry.uri());
  }

  /**
   * Finds the files that were renamed. Each has the content of a record whose own file is gone or
   * was written again. A copy of a file that is still in place is a file of its own.
   *
   * @param listed all of the folder's files
   * @param read those that were just read
   * @return the record's id for each renamed file
   */
  Map<Origin, String> findMoves(List<ListedFile> listed, List<Origin> read) {
    Set<Origin> withoutRecord = new HashSet<>(read);
    ListMultimap<String, MissingFile> missing = ArrayListMultimap.create();
    List<LoadedFile> sameContent =
        read.stream()
            .map(Origin::sha256)
            .distinct()
            .flatMap(sha256 -> bySha256.get(sha256).stream())
            .toList();
    if (sameContent.isEmpty()) {
      return Map.of();
    }
    Map<String, String> versions = new HashMap<>();
    listed.forEach(entry -> versions.put(entry.uri(), entry.version()));
    for (LoadedFile file : sameContent) {
      Origin origin = new Origin(file.getUri(), file.getSha256());
      if (!withoutRecord.remove(origin)
          && !file.getFileVersion().equals(versions.get(file.getUri()))) {
        missing.put(file.getSha256(), new MissingFile(file.getLoadedFileId(), origin.partition()));
      }
    }
    Map<Origin, String> moves = new HashMap<>();
    for (Origin origin : read) {
      if (withoutRecord.contains(origin)) {
        HivePartition partition = origin.partition();
        List<MissingFile> candidates = missing.get(origin.sha256());
        take(candidates, partition::equals)
            .or(() -> take(candidates, other -> other.isEmpty() || partition.isEmpty()))
            .ifPresent(recordId -> moves.put(origin, recordId));
      }
    }
    return moves;
  }

  private static Optional<String> take(
      List<MissingFile> candidates, Predicate<HivePartition> fits) {
    Optional<MissingFile> found =
        candidates.stream().filter(each -> fits.test(each.partition())).findFirst();
    found.ifPresent(candidates::remove);
    return found.map(MissingFile::recordId);
  }
}
