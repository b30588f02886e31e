package dev.cuvee.format;

import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The part of the heap that loads, previews and merges share. Each reserves what it may need before
 * it starts, and waits its turn if others hold that memory.
 *
 * <p>One rule keeps this free of deadlock: work that holds a reservation never waits for another
 * reservation, nor for work that needs one.
 */
public final class MemoryBudget {
  /** Half of the heap. The rest is for the catalog, the servers and the garbage collector. */
  public static final MemoryBudget PROCESS = new MemoryBudget(Runtime.getRuntime().maxMemory() / 2);

  private static final long CANCEL_CHECK_MS = 100;

  private final long totalBytes;

  // Both guarded by this.
  private final Queue<Thread> waiting = new ArrayDeque<>();
  private long reservedBytes;

  public MemoryBudget(long totalBytes) {
    this.totalBytes = totalBytes;
  }

  public long totalBytes() {
    return totalBytes;
  }

  /**
   * Waits until the bytes are free. Callers are served in the order in which they came.
   *
   * @param purpose the subject of the error message, such as "Reading orders.parquet"
   * @throws InvalidInputException at once, if the whole budget is too small
   */
  public Reservation reserve(long bytes, String purpose) throws InterruptedIOException {
    return reserve(bytes, purpose, () -> {});
  }

  /** As {@link #reserve(long, String)}, but the wait ends when {@code checkCancelled} throws. */
  public synchronized Reservation reserve(long bytes, String purpose, Runnable checkCancelled)
      throws InterruptedIOException {
    checkFits(bytes, purpose);
    Thread caller = Thread.currentThread();
    waiting.add(caller);
    try {
      while (!caller.equals(waiting.peek()) || reservedBytes + bytes > totalBytes) {
        checkCancelled.run();
        wait(CANCEL_CHECK_MS);
      }
      reservedBytes += bytes;
      return new Reservation(bytes);
    } catch (InterruptedException e) {
      caller.interrupt();
      throw new InterruptedIOException(purpose + " was interrupted while it waited for memory");
    } finally {
      waiting.remove(caller);
      notifyAll();
    }
  }

  /** Refuses work that would not fit even if it ran alone. */
  public void checkFits(long bytes, String purpose) {
    if (bytes > totalBytes) {
      throw new InvalidInputException(
          ("%s needs %d MiB of memory, over the memory budget of %d MiB, which is half of the heap."
                  + " Raise the heap with -Xmx in CUVEE_JAVA_OPTS")
              .formatted(purpose, ((bytes - 1) >> 20) + 1, totalBytes >> 20));
    }
  }

  /** Bytes of the budget. Any thread may close it, and closing it again does nothing. */
  public final class Reservation implements AutoCloseable {
    private long bytes;

    private Reservation(long bytes) {
      this.bytes = bytes;
    }

    @Override
    public void close() {
      synchronized (MemoryBudget.this) {
        reservedBytes -= bytes;
        bytes = 0;
        MemoryBudget.this.notifyAll();
      }
    }
  }
}
