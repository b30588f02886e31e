package dev.cuvee.broker.answers;

import com.google.common.collect.ImmutableList;
import java.util.List;

/**
 * The statement's time bounds were moved, so it may read other segments and must be planned again.
 */
public final class BoundsMoved extends Exception {
  private static final long serialVersionUID = 1;

  private final String sql;
  private final ImmutableList<String> notes;

  public BoundsMoved(String sql, List<String> notes) {
    super(null, null, false, false);
    this.sql = sql;
    this.notes = ImmutableList.copyOf(notes);
  }

  public String sql() {
    return sql;
  }

  /** A sentence for each bound. */
  public List<String> notes() {
    return notes;
  }
}
