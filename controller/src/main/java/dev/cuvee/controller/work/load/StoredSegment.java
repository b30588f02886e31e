package dev.cuvee.controller.work.load;

import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.job.FolderReport;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import org.jspecify.annotations.Nullable;

/**
 * A segment whose file is stored and that no table has yet. Its name is only a proposal.
 *
 * @param optedOut whether it is to stay unmerged; null for as it was, if it was loaded before
 * @param sighting null unless a folder task found the file
 */
record StoredSegment(
    SegmentRecord segment, Origin origin, @Nullable Boolean optedOut, @Nullable Sighting sighting) {

  StoredSegment(SegmentRecord segment, Origin origin, @Nullable Boolean optedOut) {
    this(segment, origin, optedOut, null);
  }

  /** How a folder task found a file. The next run compares it with the folder's listing. */
  record Sighting(String folderUri, FolderReport.Input file, String readWith) {}

  /** Whether a recorded file of equal content may be this one. A copy beside it is not. */
  boolean mayHaveMovedFrom(LoadedFileRecord source) {
    return sighting == null
        || !Origin.isIn(sighting.folderUri(), source.getUri())
        || source.getId().equals(sighting.file().movedFrom());
  }
}
