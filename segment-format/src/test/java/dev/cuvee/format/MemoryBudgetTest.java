package dev.cuvee.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.MemoryBudget.Reservation;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class MemoryBudgetTest {
  private static final long MIB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(10 * MIB);

  @Test
  void aSmallRequestDoesNotOvertakeALargeOne() throws Exception {
    Reservation first = budget.reserve(6 * MIB, "First");
    Future<Reservation> large = queued(10 * MIB);
    Future<Reservation> small = queued(MIB);

    first.close();
    Reservation whole = large.get();
    assertThat(small).isNotDone();
    whole.close();
    small.get().close();
  }

  @Test
  void aRequestOverTheWholeBudgetIsRefusedByName() {
    assertThatThrownBy(() -> budget.reserve(10 * MIB + 1, "Reading a.csv"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("Reading a.csv needs 11 MiB", "budget of 10 MiB", "-Xmx");
  }

  @Test
  void aCancelledWaitLeavesTheQueueAndASecondCloseFreesNothing() throws IOException {
    Reservation closedTwice = budget.reserve(5 * MIB, "First");
    closedTwice.close();
    closedTwice.close();
    Runnable cancelled =
        () -> {
          throw new CancellationException();
        };
    try (var unused = budget.reserve(6 * MIB, "Second")) {
      assertThatThrownBy(() -> budget.reserve(5 * MIB, "Third", cancelled))
          .isInstanceOf(CancellationException.class);
      budget.reserve(4 * MIB, "Fourth", cancelled).close();
    }
  }

  /** Returns once the request is waiting. */
  private Future<Reservation> queued(long bytes) throws InterruptedException {
    CountDownLatch isWaiting = new CountDownLatch(1);
    FutureTask<Reservation> request =
        new FutureTask<>(() -> budget.reserve(bytes, "Queued", isWaiting::countDown));
    new Thread(request).start();
    isWaiting.await();
    return request;
  }
}
