package dev.cuvee.engine.work;

import java.io.IOException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Scratch objects that jobs take turns with. Unlike thread-locals, they end with their merge. */
public final class Pool<T> {
  private final Deque<T> idle = new ConcurrentLinkedDeque<>();
  private final Supplier<T> factory;

  private final Predicate<T> isWorthKeeping;

  /** Arrays only grow, so an object that has become too large is let go. */
  public Pool(Supplier<T> factory, Predicate<T> isWorthKeeping) {
    this.factory = factory;
    this.isWorthKeeping = isWorthKeeping;
  }

  public <R> R use(Jobs.Step<T, R> work) throws IOException {
    T pooled = idle.pollFirst();
    T scratch = pooled == null ? factory.get() : pooled;
    R result = work.apply(scratch);
    if (isWorthKeeping.test(scratch)) {
      idle.addFirst(scratch);
    }
    return result;
  }
}
