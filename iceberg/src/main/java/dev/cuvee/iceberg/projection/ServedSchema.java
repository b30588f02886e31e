package dev.cuvee.iceberg.projection;

import static java.util.Objects.requireNonNull;

import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.KeptColumns;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.OwnLayout;
import dev.cuvee.format.segment.SegmentSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A table's columns as an Iceberg schema, with the field ids that its files have. */
final class ServedSchema {
  private final TableSnapshot table;
  private final Metrics metrics;
  private final OwnLayout layout;
  private final Map<String, String> helperNames = new LinkedHashMap<>();
  private final List<NestedField> fields = new ArrayList<>();

  private ServedSchema(TableSnapshot table) {
    this.table = table;
    metrics = TableMetrics.of(table);
    layout = new OwnLayout(table.schema().fieldIds());
  }

  /** Leaves out the {@code lost} helpers. In some file their nulls do not mean what they should. */
  static Schema of(TableSnapshot table, Set<String> lost) {
    ServedSchema served = new ServedSchema(table);
    List<Column> helpers =
        served.helpers().stream().filter(helper -> !lost.contains(helper.name())).toList();
    served.name(helpers);
    table.schema().fields().forEach(served::addField);
    helpers.forEach(served::addHelper);
    return new Schema(served.fields);
  }

  private List<Column> helpers() {
    Set<Column> helpers = new LinkedHashSet<>(new KeptColumns(table.schema(), metrics).offered());
    SegmentSchema stored = table.config().segmentSchema();
    for (String name : stored.metrics()) {
      Aggregation aggregation = metrics.get(name).aggregation();
      Column metric = stored.column(name);
      aggregation.helpers(metric).forEach(kind -> helpers.add(kind.beside(metric)));
      aggregation.heldInColumn().ifPresent(kind -> helpers.remove(kind.beside(metric)));
      helpers.remove(HelperColumn.ROWS.beside(metric));
    }
    return List.copyOf(helpers);
  }

  /** Few engines take a {@code $} in a name. A name that a field has gets underscores added. */
  private void name(List<Column> helpers) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.addAll(table.schema().fieldIds().keySet());
    for (Column helper : helpers) {
      String name =
          helper.equals(HelperColumn.TABLE_ROWS) ? "row_count" : helper.name().replace('$', '_');
      while (!taken.add(name)) {
        name += "_";
      }
      helperNames.put(helper.name(), name);
    }
  }

  private void addField(FieldSpec field) {
    Column column = table.config().segmentSchema().column(field.name());
    Metric metric = metrics.get(field.name());
    // As in the broker: the column itself holds whatever was loaded, until a rollup counts the
    // rows.
    Column stored =
        metric.aggregation() == Aggregation.COUNT ? HelperColumn.ROWS.beside(column) : column;
    add(field.name(), stored, field.role() == FieldRole.METRIC ? describe(metric) : null);
  }

  private @Nullable String describe(Metric metric) {
    if (metric.countsRows()) {
      return "The number of loaded rows behind this row. Null stands for 1.";
    }
    return helperNames.isEmpty() && metrics.find(metric.name()).isEmpty()
        ? null
        : "In a rolled-up row, the %s of the loaded values."
            .formatted(metric.aggregation().pinotName());
  }

  private void addHelper(Column helper) {
    String owner = HelperColumn.ownerOf(helper.name());
    String rows = helperNames.get(HelperColumn.TABLE_ROWS.name());
    String doc =
        switch (HelperColumn.of(helper.name()).orElseThrow()) {
          case ROWS -> "The number of loaded rows behind this row. Null stands for 1.";
          case COUNT ->
              "How many loaded rows had a value of %s. Null stands for 0 if %s is null, and otherwise for %s."
                  .formatted(owner, owner, rows == null ? "1" : "coalesce(" + rows + ", 1)");
          case SUM -> ofValues("sum", owner);
          case MIN -> ofValues("least", owner);
          case MAX -> ofValues("greatest", owner);
          case TIME ->
              "When %s had this value, in epoch milliseconds. Null stands for the row's time."
                  .formatted(owner);
          case PERCENTILES -> ofValues("DDSketch", owner);
          case DISTINCT -> ofValues("DataSketches HLL sketch", owner);
        };
    add(requireNonNull(helperNames.get(helper.name())), helper, doc);
  }

  private static String ofValues(String what, String owner) {
    return "The %s of the loaded values of %s. Null stands for this row's %s."
        .formatted(what, owner, owner);
  }

  private void add(String name, Column stored, @Nullable String doc) {
    int id = layout.idOf(stored.name());
    Type value = typeOf(stored);
    fields.add(
        NestedField.optional(
            id,
            name,
            stored.multiValue() ? Types.ListType.ofOptional(OwnLayout.elementId(id), value) : value,
            doc));
  }

  private static Type typeOf(Column column) {
    return switch (column.type()) {
      case INT -> Types.IntegerType.get();
      case LONG -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case BIG_DECIMAL -> Types.DecimalType.of(FieldSpec.DECIMAL_PRECISION, column.scale());
      case BOOLEAN -> Types.BooleanType.get();
      case TIMESTAMP -> Types.TimestampType.withZone();
      case DATE -> Types.DateType.get();
      case STRING, JSON -> Types.StringType.get();
      case BYTES -> Types.BinaryType.get();
    };
  }
}
