package dev.cuvee.format.transform;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Coercions;
import dev.cuvee.format.text.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One column of Pinot's {@code generateColumn} enricher. Unlike a transform, it overwrites. */
public final class Enrichment {
  private final String column;
  private final List<String> inputs = new ArrayList<>();
  private final Formula formula;

  public Enrichment(String column, String function) {
    this.column = column;
    formula =
        new FormulaParser(
                "ingestionConfig.enrichmentConfigs, column '" + column + "'",
                name -> {
                  inputs.add(name);
                  return inputs.size() - 1;
                },
                fault -> {
                  throw new InvalidInputException(fault);
                })
            .parse(function);
  }

  void apply(Map<String, @Nullable Object> record, Coercions as, RowBudget budget) {
    Row row =
        new Row() {
          @Override
          public @Nullable Object get(int input) {
            Object value = record.get(inputs.get(input));
            budget.addChars(Values.size(value));
            return value;
          }

          @Override
          public Coercions coercions() {
            return as;
          }
        };
    try {
      Object value = formula.evaluate(row);
      budget.addChars(Values.size(value));
      record.put(column, value);
    } catch (BadValueException e) {
      throw new BadValueException("column '" + column + "': " + e.getMessage());
    }
  }
}
