package dev.cuvee.iceberg.rewrite;

import dev.cuvee.iceberg.lake.LakeFiles;
import dev.cuvee.ingest.rows.FileWorkers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.LongConsumer;
import org.apache.commons.io.function.IOFunction;

/**
 * What a rewrite gets from whoever runs it.
 *
 * @param scratch an empty folder
 * @param progress is told of the rows in each batch that is read. It throws to stop the work
 */
public record Workplace(
    LakeFiles files, Path scratch, int threads, long memoryBytes, LongConsumer progress) {
  Path newPath() {
    return scratch.resolve(UUID.randomUUID().toString());
  }

  /** The work waits for memory, so it has threads of its own rather than the engine's. */
  <T, R> List<R> onAllCores(List<T> items, IOFunction<T, R> work) throws IOException {
    return run(new FileWorkers(threads), items, work);
  }

  /** For work that waits for the network. */
  <T, R> List<R> inBulk(List<T> items, IOFunction<T, R> work) throws IOException {
    return run(FileWorkers.forTransfers(), items, work);
  }

  private static <T, R> List<R> run(FileWorkers workers, List<T> items, IOFunction<T, R> work)
      throws IOException {
    try {
      return workers.map(items, work);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The rewrite was interrupted");
    }
  }
}
