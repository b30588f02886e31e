package dev.cuvee.proto.client;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.Context;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;

/**
 * Hides an object store's latency by keeping several requests under way. Results come in order, on
 * the caller's thread. The first failure is thrown, and interrupts the rest.
 */
public final class Overlap {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("cuvee-store-%d").build());

  private Overlap() {}

  public static <T, R> List<R> map(List<T> items, int width, IOFunction<T, R> work)
      throws IOException {
    List<R> results = new ArrayList<>();
    stream(items, width, work, results::add);
    return results;
  }

  /** At most {@code width} results are being made or waiting at any time. */
  static <T, R> void stream(List<T> items, int width, IOFunction<T, R> work, IOConsumer<R> receiver)
      throws IOException {
    Deque<Future<R>> underWay = new ArrayDeque<>();
    Iterator<T> waiting = items.iterator();
    try {
      while (waiting.hasNext() || !underWay.isEmpty()) {
        while (waiting.hasNext() && underWay.size() < width) {
          T item = waiting.next();
          underWay.add(THREADS.submit(Context.current().wrap(() -> work.apply(item))));
        }
        receiver.accept(underWay.element().get());
        underWay.remove();
      }
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IOException(cause);
    } catch (InterruptedException e) {
      throw SegmentTransfer.interrupted();
    } finally {
      underWay.forEach(unwanted -> unwanted.cancel(true));
    }
  }
}
