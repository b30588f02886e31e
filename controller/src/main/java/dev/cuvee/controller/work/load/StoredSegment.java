package dev.cuvee.controller.work.load;

import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.job.FolderReport;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import org.jspecify.annotations.Nullable;

/**
 * A segment whose file is in the deep store, and that is not in a table yet. Its name is only a
 * proposal.
 *
 * @param optedOut whether it is to stay unmerged; null keeps the choice of an earlier load
 * @param listing null unless a folder task found the file
 */
record StoredSegment(
    SegmentRecord segment, Origin origin, @Nullable Boolean optedOut, @Nullable Listing listing) {

  /**
   * What a folder task saw of the file. The next run skips the file if none of this has changed.
   */
  record Listing(String folderUri, FolderReport.Input file, String readWith) {}

  /**
   * Whether a loaded file of equal content may be this file under an old name. In a folder task's
   * own folder, only the minion can tell a renamed file from a copy.
   */
  boolean mayHaveMovedFrom(LoadedFileRecord loaded) {
    return listing == null
        || !Origin.isIn(listing.folderUri(), loaded.getUri())
        || loaded.getId().equals(listing.file().movedFrom());
  }

  String name() {
    return segment.getName();
  }

  String file() {
    return segment.getFile();
  }

  static Origin originOf(LoadedFileRecord loaded) {
    return new Origin(loaded.getUri(), loaded.getSha256());
  }
}
