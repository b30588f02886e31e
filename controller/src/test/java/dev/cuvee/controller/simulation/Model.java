package dev.cuvee.controller.simulation;

import dev.cuvee.controller.simulation.Node.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Which rows a reader may see. It knows what users asked for and were told, and nothing of how the
 * controller works. The visible rows may change only by one whole request, by expiry, or by a
 * purge.
 */
final class Model {
  /** A request that adds some rows and removes others, in one step. */
  final class Request {
    private final long adds;
    private final LongSupplier removes;
    private boolean fulfilled;
    private boolean surelyTookEffect;
    private boolean unanswered;

    private Request(long adds, LongSupplier removes) {
      this.adds = adds;
      this.removes = removes;
    }

    /** One without an answer may still take effect, until the next term begins. */
    void answered(Answer answer) {
      // A file that is sent again need not bring back what was removed of it.
      boolean excused = (adds & (removed | expirable())) != 0;
      if (answer == Answer.DONE && !fulfilled && !excused) {
        throw new Violation("A request was acknowledged and had no effect: %s", this);
      }
      if (answer == Answer.REFUSED && surelyTookEffect) {
        throw new Violation("A request was refused and took effect: %s", this);
      }
      unanswered = answer == Answer.UNKNOWN;
      if (!unanswered) {
        open.remove(this);
      }
    }

    private long appliedTo(long rows) {
      return (rows & ~removes.getAsLong()) | adds;
    }

    @Override
    public String toString() {
      return "add " + Row.numbers(adds) + ", remove " + Row.numbers(removes.getAsLong() & ~adds);
    }
  }

  /** While it is open, its visitor's rows may go a few at a time. */
  final class Purge {
    private final int user;
    private long doomed;

    private Purge(int user) {
      this.user = user;
      doomed = visible & rows();
      open.forEach(request -> doomed &= ~request.adds);
    }

    /** The visitor's rows from when it began, less those that a later request has loaded anew. */
    long doomed() {
      return doomed;
    }

    void end(boolean completed) {
      purges.remove(this);
      if (completed && (visible & doomed) != 0) {
        throw new Violation("A purge completed and left rows %s", Row.numbers(visible & doomed));
      }
    }

    private long rows() {
      return rowsWhere(row -> row.user() == user);
    }
  }

  private final World world;
  private final List<Purge> purges = new ArrayList<>();
  private final List<Row> rows = new ArrayList<>();
  private final List<Request> open = new ArrayList<>();
  private long visible;
  private long removed;
  private boolean expires;

  Model(World world) {
    this.world = world;
  }

  boolean hasRoomFor(int count) {
    return rows.size() + count < Long.SIZE;
  }

  Row newRow(long timeMs, int user) {
    Row row = new Row(timeMs, user, 1L << rows.size());
    rows.add(row);
    return row;
  }

  /** Of all rows that were ever made. */
  long rowsWhere(Predicate<Row> test) {
    return Row.bitsOf(rows.stream().filter(test).toList());
  }

  void setExpires(boolean expires) {
    this.expires = expires;
  }

  Request begin(long adds, LongSupplier removes) {
    Request request = new Request(adds, removes);
    request.fulfilled = request.appliedTo(visible) == visible;
    open.add(request);
    return request;
  }

  /**
   * A replaced interval is a new load even of the same rows, and purges leave later loads alone.
   */
  void loadsAnew(long rows) {
    purges.forEach(purge -> purge.doomed &= ~rows);
  }

  Purge beginPurge(int user) {
    Purge purge = new Purge(user);
    purges.add(purge);
    return purge;
  }

  /**
   * What a term that begins now will fence. A controller may pause before it learns that it has.
   */
  List<Request> unanswered() {
    return open.stream().filter(request -> request.unanswered).toList();
  }

  void fenced(List<Request> requests) {
    open.removeAll(requests);
  }

  /** Takes the rows that a reader would now see. */
  void observe(long now) {
    if (now == visible) {
      return;
    }
    long came = now & ~visible;
    long went = visible & ~now;
    world.trace.note("  rows", Row.numbers(came), "came and", Row.numbers(went), "went");
    List<Request> causes =
        open.stream().filter(request -> request.appliedTo(visible) == now).toList();
    long mayGo = purges.stream().mapToLong(Purge::rows).reduce(expirable(), (a, b) -> a | b);
    boolean needsNoRequest = came == 0 && (went & ~mayGo) == 0;
    if (causes.isEmpty() && !needsNoRequest) {
      throw new Violation(
          "Rows %s appeared and rows %s vanished, which no request explains. Open requests: %s",
          Row.numbers(came), Row.numbers(went), open);
    }
    if (causes.isEmpty() && purges.isEmpty()) {
      world.trace.note(" ", Event.ROWS_EXPIRED);
    } else if (causes.size() == 1 && !needsNoRequest) {
      causes.get(0).surelyTookEffect = true;
    }
    visible = now;
    removed |= went;
    loadsAnew(came);
    open.forEach(request -> request.fulfilled |= request.appliedTo(now) == now);
  }

  private long expirable() {
    long cutoffMs = world.millis() - Visits.ROWS_KEPT.toMillis();
    return expires ? rowsWhere(row -> row.timeMs() < cutoffMs) : 0;
  }
}
