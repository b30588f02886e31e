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
  /** Adds some rows and removes others. A request may succeed without an optional change. */
  record Change(long adds, LongSupplier removes, boolean isOptional) {
    Change(long adds, LongSupplier removes) {
      this(adds, removes, false);
    }

    private long appliedTo(long rows) {
      return (rows & ~removes.getAsLong()) | adds;
    }

    /** Whether this change would leave the rows as they are. */
    private boolean holdsIn(long rows) {
      return appliedTo(rows) == rows;
    }

    @Override
    public String toString() {
      return "add " + Row.numbers(adds) + ", remove " + Row.numbers(removes.getAsLong() & ~adds);
    }
  }

  /** Changes to different rows, which must all take effect in one step. */
  final class Request {
    private final List<Change> changes;
    private final List<Change> unfulfilled;
    private boolean surelyTookEffect;
    private boolean unanswered;

    private Request(List<Change> changes) {
      this.changes = changes;
      unfulfilled = new ArrayList<>(changes);
      noteFulfilled();
    }

    /** One without an answer may still take effect, until the next term begins. */
    void answered(Answer answer) {
      if (answer == Answer.DONE && !unfulfilled.stream().allMatch(Model.this::mayBeSkipped)) {
        throw new Violation("A request was acknowledged and had no effect: %s", unfulfilled);
      }
      if (answer == Answer.REFUSED && surelyTookEffect) {
        throw new Violation("A request was refused and took effect: %s", this);
      }
      unanswered = answer == Answer.UNKNOWN;
      if (!unanswered) {
        open.remove(this);
      }
    }

    private boolean explains(long now) {
      long expected = visible;
      for (Change change : changes) {
        if (change.holdsIn(now) || !mayBeSkipped(change)) {
          expected = change.appliedTo(expected);
        }
      }
      return expected == now;
    }

    private void noteFulfilled() {
      unfulfilled.removeIf(change -> change.holdsIn(visible));
    }

    @Override
    public String toString() {
      return changes.toString();
    }
  }

  /** The rows that a task must cover: those loaded before it began, unless they are loaded anew. */
  final class Scope {
    private final Predicate<Row> test;
    private final boolean deletes;
    private long rows;

    private Scope(Predicate<Row> test, boolean deletes) {
      this.test = test;
      this.deletes = deletes;
      rows = (visible | removed) & rowsWhere(test);
      open.forEach(request -> request.changes.forEach(change -> rows &= ~change.adds()));
      scopes.add(this);
    }

    long rows() {
      return rows;
    }

    long stillVisible() {
      return rows & visible;
    }

    void close() {
      scopes.remove(this);
    }
  }

  private final World world;
  private final List<Scope> scopes = new ArrayList<>();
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

  Request begin(List<Change> changes) {
    Request request = new Request(changes);
    open.add(request);
    return request;
  }

  /**
   * A replaced interval is a new load even of the same rows, and purges leave later loads alone.
   */
  void loadsAnew(long rows) {
    scopes.forEach(scope -> scope.rows &= ~rows);
  }

  Scope beginScope(Predicate<Row> test) {
    return new Scope(test, false);
  }

  /** While the scope is open, the visitor's rows may go a few at a time. */
  Scope beginPurge(int user) {
    return new Scope(row -> row.user() == user, true);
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

  /** Tasks are lost with ZooKeeper, and so may be the changes that nobody was told of. */
  void restored(long now) {
    scopes.forEach(scope -> scope.rows = 0);
    scopes.clear();
    if (now != visible) {
      world.trace.note(" ", Event.ROLLED_BACK, Row.numbers(visible), "to", Row.numbers(now));
    }
    removed |= visible & ~now;
    visible = now;
  }

  /** Takes the rows that a reader would now see. */
  void observe(long now) {
    if (now == visible) {
      return;
    }
    long came = now & ~visible;
    long went = visible & ~now;
    world.trace.note("  rows", Row.numbers(came), "came and", Row.numbers(went), "went");
    List<Request> causes = open.stream().filter(request -> request.explains(now)).toList();
    long purgeable =
        scopes.stream()
            .filter(scope -> scope.deletes)
            .mapToLong(scope -> rowsWhere(scope.test))
            .reduce(0, (a, b) -> a | b);
    boolean needsNoRequest = came == 0 && (went & ~purgeable & ~expirable()) == 0;
    if (causes.isEmpty() && !needsNoRequest) {
      throw new Violation(
          "Rows %s appeared and rows %s vanished, which no request explains. Open requests: %s",
          Row.numbers(came), Row.numbers(went), open);
    }
    if (causes.isEmpty() && purgeable == 0) {
      world.trace.note(" ", Event.ROWS_EXPIRED);
    } else if (causes.size() == 1 && !needsNoRequest) {
      causes.get(0).surelyTookEffect = true;
    }
    visible = now;
    removed |= went;
    loadsAnew(came);
    open.forEach(Request::noteFulfilled);
  }

  /** A file that is sent again need not bring back what was removed of it. */
  private boolean mayBeSkipped(Change change) {
    return change.isOptional() || (change.adds() & (removed | expirable())) != 0;
  }

  private long expirable() {
    long cutoffMs = world.clocks.latestReading().minus(Visits.ROWS_KEPT).toEpochMilli();
    return expires ? rowsWhere(row -> row.timeMs() < cutoffMs) : 0;
  }
}
