package dev.cuvee.format.transform;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Excerpts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code transformConfigs}, in an order that has each one's inputs ready, and its filter.
 */
public final class Transforms {
  private static final int MAX_CHAIN = 100;

  /** Fills {@code column} where the file gives it no value. */
  public record Assignment(int column, Formula function) {}

  private final List<String> fields;
  private final Map<String, String> functions;
  private final List<String> columns;
  private final List<Assignment> assignments = new ArrayList<>();
  private final List<String> patternFaults = new ArrayList<>();
  private final Set<String> parsed = new HashSet<>();
  private final Set<String> read = new HashSet<>();
  private final Set<String> underWay = new LinkedHashSet<>();
  private final @Nullable Formula filter;

  /**
   * @param functions each transform's text, by the column that it fills
   * @param filter blank if there is none
   */
  public Transforms(List<String> fields, Map<String, String> functions, String filter) {
    this.fields = fields;
    this.functions = functions;
    this.columns = new ArrayList<>(fields);
    fields.forEach(this::addAssignment);
    this.filter =
        filter.isBlank()
            ? null
            : new FormulaParser(
                    "ingestionConfig.filterConfig", name -> resolve(name, ""), patternFaults::add)
                .condition(filter);
    for (String column : functions.keySet()) {
      if (!parsed.contains(column)) {
        throw new InvalidInputException(
            "ingestionConfig.transformConfigs: %s is not in the schema, and no other transform reads it"
                .formatted(Excerpts.of(column)));
      }
    }
  }

  private void addAssignment(String column) {
    String function = functions.get(column);
    if (function == null || parsed.contains(column)) {
      return;
    }
    String place = "ingestionConfig.transformConfigs, column " + Excerpts.of(column);
    if (!underWay.add(column)) {
      throw new InvalidInputException(
          place + ": a transform cannot read its own result; give the source another name");
    }
    if (underWay.size() > MAX_CHAIN) {
      throw new InvalidInputException(
          place + ": over " + MAX_CHAIN + " transforms read each other in a chain");
    }
    Formula formula =
        new FormulaParser(place, name -> resolve(name, column), patternFaults::add).parse(function);
    assignments.add(new Assignment(columns.indexOf(column), formula));
    underWay.remove(column);
    parsed.add(column);
  }

  /** A name in another letter case means the field too, unless that is the one being filled. */
  private int resolve(String name, String target) {
    String column =
        functions.containsKey(name)
            ? name
            : fields.stream()
                .filter(field -> field.equalsIgnoreCase(name) && !field.equals(target))
                .findFirst()
                .orElse(name);
    if (!columns.contains(column)) {
      columns.add(column);
    }
    read.add(column);
    addAssignment(column);
    return columns.indexOf(column);
  }

  /** The schema's fields, and then the other names that the formulas read. */
  public List<String> columns() {
    return Collections.unmodifiableList(columns);
  }

  public List<Assignment> assignments() {
    return Collections.unmodifiableList(assignments);
  }

  /** Refuses a time pattern that loses information. A stored config that has one still parses. */
  public void checkPatterns() {
    if (!patternFaults.isEmpty()) {
      throw new InvalidInputException(patternFaults.get(0));
    }
  }

  public boolean isEmpty() {
    return assignments.isEmpty() && filter == null;
  }

  public boolean fills(int column) {
    return parsed.contains(columns.get(column));
  }

  /** Whether a formula reads or fills the column. */
  public boolean touches(int column) {
    return fills(column) || read.contains(columns.get(column));
  }

  /** Only a filter that is true drops a row; one that is null does not. */
  public boolean drops(Row row) {
    return filter != null && Objects.equals(Operators.truth(filter.evaluate(row)), true);
  }
}
