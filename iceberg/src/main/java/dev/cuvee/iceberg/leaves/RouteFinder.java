package dev.cuvee.iceberg.leaves;

import static java.util.Objects.requireNonNull;

import dev.cuvee.format.page.ParquetField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Matches a schema with a file's columns, by the spec's rules for column projection. A field is
 * found by its id. One that the file lacks has its identity partition's value, its initial default,
 * or null.
 */
final class RouteFinder {
  /**
   * A group that both have.
   *
   * @param stored null for the root
   * @param definitions as in {@link LeafRoute}, up to this group's level
   * @param names null unless the file has no ids
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared, and its array never changes.
  private record Parent(
      @Nullable ParquetField stored, int[] definitions, @Nullable MappedFields names) {
    Parent child(ParquetField storedChild, ParquetField wanted) {
      int[] deeper = Arrays.copyOf(definitions, storedChild.definition() + 1);
      if (wanted.definition() == wanted.parentDefinition()) {
        deeper[definitions.length - 1] = LeafRoute.FORBIDDEN;
      }
      deeper[storedChild.definition()] = wanted.definition();
      if (names == null || wanted.isRepeated()) {
        return new Parent(storedChild, deeper, names);
      }
      MappedField mapped = names.field(wanted.element().getField_id());
      return new Parent(
          storedChild,
          deeper,
          mapped == null || mapped.nestedMapping() == null
              ? MappedFields.of()
              : mapped.nestedMapping());
    }

    boolean hasId(ParquetField child, int id) {
      return names == null
          ? child.element().isSetField_id() && child.element().getField_id() == id
          : Objects.equals(names.id(child.name()), id);
    }
  }

  private final LeafSchema schema;
  private final Map<Integer, ?> constants;
  private final List<LeafRoute> routes = new ArrayList<>();

  private RouteFinder(LeafSchema schema, Map<Integer, ?> constants) {
    this.schema = schema;
    this.constants = constants;
  }

  /** One route for each of the schema's leaves, in order. */
  static List<LeafRoute> find(
      LeafSchema schema,
      List<ParquetField> stored,
      @Nullable NameMapping mapping,
      Map<Integer, ?> constants) {
    boolean hasIds = stored.stream().anyMatch(column -> column.element().isSetField_id());
    if (!hasIds && mapping == null) {
      throw new UnsupportedException("It has no field ids, and the table has no name mapping");
    }
    RouteFinder finder = new RouteFinder(schema, constants);
    finder.matchFields(
        schema.columns(),
        stored,
        new Parent(
            null, new int[] {0}, hasIds || mapping == null ? null : mapping.asMappedFields()));
    return finder.routes;
  }

  private void matchFields(List<ParquetField> wanted, List<ParquetField> stored, Parent parent) {
    for (ParquetField field : wanted) {
      stored.stream()
          .filter(each -> parent.hasId(each, field.element().getField_id()))
          .findFirst()
          .ifPresentOrElse(found -> match(field, found, parent), () -> fill(field, parent));
    }
  }

  private void match(ParquetField wanted, ParquetField stored, Parent parent) {
    if (!haveOneShape(wanted, stored)) {
      throw new UnsupportedException(
          "It nests '%s' in an older or another way than the schema".formatted(stored.name()));
    }
    Parent both = parent.child(stored, wanted);
    if (wanted.isLeaf()) {
      Leaf leaf = schema.leaf(wanted.element().getField_id());
      routes.add(
          new LeafRoute(
              stored, leaf, both.definitions(), stored.repetition(), Promotion.of(stored, leaf)));
    } else if (wanted.isStruct()) {
      matchFields(wanted.children(), stored.children(), both);
    } else {
      // The parts of a list or a map are known by their places.
      for (int at = 0; at < wanted.children().size(); at++) {
        match(wanted.children().get(at), stored.children().get(at), both);
      }
    }
  }

  /** Older writers name a list's repeated group so when it is the element itself. */
  private static boolean haveOneShape(ParquetField wanted, ParquetField stored) {
    return wanted.isLeaf() == stored.isLeaf()
        && wanted.isRepeated() == stored.isRepeated()
        && wanted.isList() == stored.isList()
        && wanted.isMap() == stored.isMap()
        && (wanted.isStruct()
            ? stored.leafCount() > 0
            : wanted.children().size() == stored.children().size())
        && !(stored.isRepeated() && stored.name().matches("array|.*_tuple"));
  }

  /** Any leaf of the parent tells where the parent is there, and how often. */
  private void fill(ParquetField wanted, Parent parent) {
    int id = wanted.element().getField_id();
    NestedField field = schema.schema().findField(id);
    Object constant = constants.containsKey(id) ? constants.get(id) : field.initialDefault();
    boolean hasValueInside =
        !wanted.isLeaf()
            && (constant != null
                || wanted
                    .leaves()
                    .anyMatch(leaf -> constants.containsKey(leaf.element().getField_id())));
    if ((constant == null && field.isRequired()) || hasValueInside) {
      throw new UnsupportedException("It lacks '%s', which cannot be null".formatted(field.name()));
    }
    int[] definitions = parent.definitions().clone();
    definitions[definitions.length - 1] =
        constant == null ? wanted.parentDefinition() : wanted.definition();
    ParquetField above = parent.stored();
    for (ParquetField missing : wanted.leaves().toList()) {
      Leaf leaf = schema.leaf(missing.element().getField_id());
      routes.add(
          new LeafRoute(
              above == null ? null : above.leaves().findFirst().orElseThrow(),
              leaf,
              definitions,
              above == null ? 0 : above.repetition(),
              (from, at, to) -> leaf.add(requireNonNull(constant), to)));
    }
  }
}
