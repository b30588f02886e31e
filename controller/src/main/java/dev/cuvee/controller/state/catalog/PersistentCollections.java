package dev.cuvee.controller.state.catalog;

import com.google.common.collect.ImmutableSortedSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.pcollections.PMap;
import org.pcollections.PSortedSet;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/** Builds persistent collections in one go. Adding one by one would copy a path for each value. */
final class PersistentCollections {
  private PersistentCollections() {}

  /** Quicker than alphabetical order, as the names in a table share long prefixes. */
  static int compareByHash(String one, String other) {
    int order = Integer.compare(one.hashCode(), other.hashCode());
    return order != 0 ? order : one.compareTo(other);
  }

  static <V> PMap<String, V> mapOf(Collection<V> values, Function<V, String> key) {
    SortedMap<String, V> sorted = new TreeMap<>(PersistentCollections::compareByHash);
    values.forEach(value -> sorted.put(key.apply(value), value));
    return TreePMap.fromSortedMap(sorted);
  }

  static <V> PSortedSet<V> setOf(Collection<V> values, Comparator<V> order) {
    return TreePSet.fromSortedSet(ImmutableSortedSet.copyOf(order, values));
  }
}
