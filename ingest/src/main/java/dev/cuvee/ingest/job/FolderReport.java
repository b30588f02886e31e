package dev.cuvee.ingest.job;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.segment.Ledger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a minion did with the files of a {@link FolderJob}.
 *
 * @param loaded the totals of the rows that it wrote, which the stored outputs must add up to
 * @param inputs one for each output, in order
 * @param unreadFiles how many files it skipped because the table has them already
 * @param leftFiles how many files it could not read, and left for the next run
 * @param causes the errors of the first few files that were left
 * @param notes the lines of its {@link FileNotes}
 * @param resumeAfter the URI of its last file, if more files wait for another subtask
 */
public record FolderReport(
    @JsonProperty("loaded") Ledger loaded,
    @JsonProperty("skippedRows") long skippedRows,
    @JsonProperty("inputs") List<Input> inputs,
    @JsonProperty("unreadFiles") int unreadFiles,
    @JsonProperty("leftFiles") int leftFiles,
    @JsonProperty("causes") List<String> causes,
    @JsonProperty("notes") List<String> notes,
    @JsonProperty("resumeAfter") @Nullable String resumeAfter) {

  /** How many of the files that were left are named. */
  public static final int MAX_CAUSES = 5;

  /**
   * The input file of one output.
   *
   * @param version changes when the file is written, and is known without opening the file
   * @param movedFrom if the file was renamed, the id of the table's record of it under its old name
   */
  public record Input(
      @JsonProperty("version") String version,
      @JsonProperty("movedFrom") @Nullable String movedFrom) {}
}
