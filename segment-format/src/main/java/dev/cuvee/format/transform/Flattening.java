package dev.cuvee.format.transform;

import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Values;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Pinot's {@code complexTypeConfig}. The fields of an object become columns, and a list that is
 * named gives a row for each of its elements.
 *
 * @param unnested in sorted order, which has a list before the lists inside it
 */
public record Flattening(
    List<String> unnested, String delimiter, ToJson toJson, Map<String, String> renamedPrefixes) {
  /** Which of the other lists become JSON text. */
  public enum ToJson {
    NON_PRIMITIVE,
    ALL,
    NONE
  }

  public Flattening {
    unnested = unnested.stream().distinct().sorted().toList();
  }

  void apply(Map<String, @Nullable Object> record, RowBudget budget, Reshaping.Sink sink)
      throws IOException {
    Map<String, @Nullable Object> flat = new LinkedHashMap<>();
    record.forEach((name, value) -> put(flat, name, value, budget));
    unnest(flat, 0, budget, sink);
  }

  /** An object also stays whole under its own name, for a field or a transform that reads it. */
  private void put(
      Map<String, @Nullable Object> row, String name, @Nullable Object value, RowBudget budget) {
    budget.addChars(name.length());
    boolean isText = value instanceof List<?> list && !unnested.contains(name) && becomesJson(list);
    row.put(name, isText && value != null ? Values.json(value) : value);
    if (value instanceof Map<?, ?> fields) {
      fields.forEach((key, inner) -> put(row, name + delimiter + key, inner, budget));
    }
  }

  private boolean becomesJson(List<?> list) {
    return toJson == ToJson.ALL
        || (toJson == ToJson.NON_PRIMITIVE
            && list.stream().anyMatch(each -> each instanceof Map || each instanceof List));
  }

  /** A record with several such lists gives every combination of their elements. */
  private void unnest(
      Map<String, @Nullable Object> row, int done, RowBudget budget, Reshaping.Sink sink)
      throws IOException {
    if (done == unnested.size()) {
      budget.addNestedValues(1);
      sink.accept(renamed(row));
      return;
    }
    String name = unnested.get(done);
    if (!(row.get(name) instanceof List<?> elements) || elements.isEmpty()) {
      unnest(row, done + 1, budget, sink);
      return;
    }
    for (Object element : elements) {
      Map<String, @Nullable Object> copy = new LinkedHashMap<>(row);
      if (element instanceof Map<?, ?> fields) {
        RowBudget names = budget.fresh();
        fields.forEach((key, inner) -> put(copy, name + delimiter + key, inner, names));
      } else {
        copy.put(name, element);
      }
      unnest(copy, done + 1, budget, sink);
    }
  }

  private Map<String, @Nullable Object> renamed(Map<String, @Nullable Object> row) {
    if (renamedPrefixes.isEmpty()) {
      return row;
    }
    Map<String, @Nullable Object> renamed = new LinkedHashMap<>();
    row.forEach(
        (name, value) -> {
          String newName = renamed(name);
          if (value != null && renamed.put(newName, value) != null) {
            throw new BadValueException(
                "prefixesToRename gives two columns the name " + Excerpts.of(newName));
          }
        });
    return renamed;
  }

  private String renamed(String name) {
    return renamedPrefixes.entrySet().stream()
        .filter(prefix -> name.startsWith(prefix.getKey()))
        .map(prefix -> prefix.getValue() + name.substring(prefix.getKey().length()))
        .findFirst()
        .orElse(name);
  }
}
