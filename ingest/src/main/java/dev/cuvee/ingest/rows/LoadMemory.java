package dev.cuvee.ingest.rows;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.limits.OverLimitException;
import java.io.IOException;
import org.apache.commons.io.function.IOFunction;

/**
 * Runs the work on one file within the process's memory budget. The work gets the usual share. If
 * that proves too small, it gives the share back and starts again with a larger one, so it never
 * waits for memory while it holds some.
 */
public final class LoadMemory {
  private LoadMemory() {}

  /**
   * Waits for memory, so the caller must hold none.
   *
   * @param attempt may be started again, so it must leave nothing behind when it fails
   * @throws InvalidInputException if the file is over a limit of the largest share
   */
  public static <T> T run(String fileName, IOFunction<LoadLimits, T> attempt) throws IOException {
    for (LoadLimits limits = LoadLimits.USUAL; ; limits = limits.larger()) {
      MemoryBudget.Reservation reservation =
          MemoryBudget.PROCESS.reserve(bytesFor(limits), "Reading " + fileName);
      try (reservation) {
        return attempt.apply(limits);
      } catch (OverLimitException e) {
        if (!e.growsWithMemory() || limits.equals(LoadLimits.LARGEST)) {
          throw e.refusalOf(fileName);
        }
      }
    }
  }

  /**
   * Shares come from a rounded heap size, so the budget may be a little below the largest share.
   */
  private static long bytesFor(LoadLimits limits) {
    long sharesInBudget = LoadLimits.LARGEST.shareBytes() / limits.shareBytes();
    return Math.min(limits.shareBytes(), MemoryBudget.PROCESS.totalBytes() / sharesInBudget);
  }
}
