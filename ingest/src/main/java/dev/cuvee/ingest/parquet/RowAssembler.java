package dev.cuvee.ingest.parquet;

import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.text.Values;
import dev.cuvee.ingest.rows.LoadLimits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Gathers a row's fields as {@link Values}, in an array that serves every row. */
final class RowAssembler extends RecordMaterializer<@Nullable Object[]> {
  private final RowBudget budget;
  private final Group root;

  RowAssembler(GroupType schema, LoadLimits limits) {
    this.budget = new RowBudget(limits.row());
    this.root = new Group(schema, fields -> budget.reset());
  }

  @Override
  public @Nullable Object[] getCurrentRecord() {
    return root.fields;
  }

  @Override
  public GroupConverter getRootConverter() {
    return root;
  }

  /** Gathers a group's fields. A repeated field becomes a list. */
  private final class Group extends GroupConverter {
    private final @Nullable Object[] fields;
    private final Converter[] converters;
    private final Consumer<@Nullable Object[]> onEnd;
    private final List<Runnable> listStarters = new ArrayList<>();

    Group(GroupType type, Consumer<@Nullable Object[]> onEnd) {
      this.fields = new Object[type.getFieldCount()];
      this.converters = new Converter[fields.length];
      this.onEnd = onEnd;
      for (int i = 0; i < fields.length; i++) {
        int index = i;
        Type field = type.getType(i);
        converters[i] =
            converter(
                type,
                field,
                field.isRepetition(Type.Repetition.REPEATED)
                    ? appender(index)
                    : value -> fields[index] = value);
      }
    }

    @SuppressWarnings("unchecked")
    private Consumer<@Nullable Object> appender(int index) {
      listStarters.add(() -> fields[index] = new ArrayList<>());
      return value -> {
        budget.addNestedValues(1);
        ((List<@Nullable Object>) Objects.requireNonNull(fields[index])).add(value);
      };
    }

    @Override
    public Converter getConverter(int index) {
      return converters[index];
    }

    @Override
    public void start() {
      Arrays.fill(fields, null);
      listStarters.forEach(Runnable::run);
    }

    @Override
    public void end() {
      onEnd.accept(fields);
    }
  }

  private Converter converter(GroupType parent, Type type, Consumer<@Nullable Object> target) {
    if (type.isPrimitive()) {
      return new Leaf(type.asPrimitiveType(), budget, target);
    }
    GroupType group = type.asGroupType();
    LogicalTypeAnnotation meaning = group.getLogicalTypeAnnotation();
    if (isMap(parent)) {
      return new Group(group, entry -> target.accept(Arrays.copyOf(entry, 2)));
    } else if (isMap(group)) {
      return new Group(group, fields -> target.accept(map(Objects.requireNonNull(fields[0]))));
    } else if (meaning instanceof ListLogicalTypeAnnotation || onlyWrapsElement(parent, group)) {
      return new Group(group, fields -> target.accept(fields[0]));
    } else if (meaning != null) {
      throw Leaf.unsupported(type);
    }
    return new Group(group, fields -> target.accept(record(group, fields)));
  }

  /** Older writers put MAP_KEY_VALUE on the map, on its entries, or on both. */
  private static boolean isMap(GroupType group) {
    LogicalTypeAnnotation meaning = group.getLogicalTypeAnnotation();
    return meaning instanceof MapLogicalTypeAnnotation
        || (meaning instanceof MapKeyValueTypeAnnotation
            && !group.isRepetition(Type.Repetition.REPEATED));
  }

  /** The format's rule for telling today's three-level lists from older two-level ones. */
  private static boolean onlyWrapsElement(GroupType parent, GroupType group) {
    return parent.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation
        && group.getFieldCount() == 1
        && !group.getType(0).isRepetition(Type.Repetition.REPEATED)
        && !group.getName().equals("array")
        && !group.getName().equals(parent.getName() + "_tuple");
  }

  private static Object map(Object entries) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (Object entry : (List<?>) entries) {
      Object[] pair = (Object[]) entry;
      map.put(Values.text(pair[0]), pair[1]);
    }
    return map;
  }

  private Object record(GroupType type, @Nullable Object[] fields) {
    budget.addNestedValues(fields.length);
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < fields.length; i++) {
      budget.addChars(type.getFieldName(i).length());
      map.put(type.getFieldName(i), fields[i]);
    }
    return map;
  }
}
