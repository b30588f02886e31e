package dev.cuvee.format.transform;

import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.text.Coercions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What happens to a file's record, by its own names, before those are matched to the schema. */
public record Reshaping(
    List<Enrichment> before, @Nullable Flattening flattening, List<Enrichment> after) {
  /** Takes one row, and may change it. */
  public interface Sink {
    void accept(Map<String, @Nullable Object> row) throws IOException;
  }

  public boolean isEmpty() {
    return before.isEmpty() && flattening == null && after.isEmpty();
  }

  /** Throws {@link dev.cuvee.format.text.BadValueException} if the record does not suit it. */
  public void apply(Map<String, @Nullable Object> record, Coercions as, RowBudget budget, Sink sink)
      throws IOException {
    before.forEach(enrichment -> enrichment.apply(record, as, budget));
    Sink enriching =
        row -> {
          RowBudget ofRow = budget.fresh();
          after.forEach(enrichment -> enrichment.apply(row, as, ofRow));
          sink.accept(row);
        };
    if (flattening == null) {
      enriching.accept(record);
    } else {
      flattening.apply(record, budget, enriching);
    }
  }
}
