package dev.cuvee.ingest.job;

import dev.cuvee.format.segment.Ledger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a minion says of the files that it looked at for a {@link FolderJob}.
 *
 * @param loaded the totals of the rows that it wrote, which the stored outputs must add up to
 * @param inputs one for each output, in order
 * @param unreadFiles how many files it passed over because it knew them
 * @param leftFiles how many files it could not read, and left for the next run
 * @param causes why, for the first few of those
 * @param notes the lines of its {@link FileNotes}
 * @param resumeAfter the URI of its last file, if more files wait for another subtask
 */
public record FolderReport(
    Ledger loaded,
    long skippedRows,
    List<Input> inputs,
    int unreadFiles,
    int leftFiles,
    List<String> causes,
    List<String> notes,
    @Nullable String resumeAfter) {

  /** How many of the files that were left are named. */
  public static final int MAX_CAUSES = 5;

  /**
   * The file of one output.
   *
   * @param version changes when the file is written, and is known without opening the file
   * @param movedFrom the id of a source in the job's folder that has the same content and whose own
   *     file is gone. The folder's other sources are of other files, even if their content is
   *     equal.
   */
  public record Input(String version, @Nullable String movedFrom) {}
}
