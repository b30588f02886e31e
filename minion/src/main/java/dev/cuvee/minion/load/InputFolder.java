package dev.cuvee.minion.load;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.util.List;

/** A job's folder, on this machine or in S3. Threads may share it. */
interface InputFolder {
  /**
   * A file, as a listing shows it.
   *
   * @param name what messages call it
   * @param version changes when the file is written
   */
  record ListedFile(String uri, String name, long bytes, String version) {}

  /** The files that the job selects. It refuses a folder that may not be loaded. */
  List<ListedFile> list() throws IOException;

  /** Refuses the run if one of the files that it is about to read may not be loaded. */
  default void checkCanLoad(List<ListedFile> entries) throws IOException {}

  /** The file on this machine's disk. Closing the result deletes a copy. */
  InputFile.LocalFile fetch(ListedFile entry) throws IOException;

  /** Whether the file was written after it was listed, so that what was read may be partial. */
  boolean hasChanged(ListedFile entry) throws IOException;

  static InvalidInputException changed(ListedFile entry) {
    return new InvalidInputException(entry.name() + ": the file changed while it was read");
  }
}
