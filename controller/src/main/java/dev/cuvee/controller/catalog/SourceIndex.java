package dev.cuvee.controller.catalog;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.cuvee.proto.SourceRecord;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.pcollections.HashTreePMap;
import org.pcollections.HashTreePSet;
import org.pcollections.PMap;
import org.pcollections.PSet;

/** The loaded files whose rows a table holds, merged or not. A look-up lists the newest first. */
public final class SourceIndex {
  static final SourceIndex EMPTY = new SourceIndex(HashTreePMap.empty(), HashTreePMap.empty());

  private enum Field {
    URI,
    CONTENT,
    SEGMENT_NAME
  }

  private record Key(Field field, String value) {}

  private final PMap<String, SourceRecord> byId;
  private final PMap<Key, PSet<String>> idsByKey;

  private SourceIndex(PMap<String, SourceRecord> byId, PMap<Key, PSet<String>> idsByKey) {
    this.byId = byId;
    this.idsByKey = idsByKey;
  }

  public List<SourceRecord> at(String uri) {
    return find(new Key(Field.URI, uri));
  }

  public List<SourceRecord> withContent(String sha256) {
    return find(new Key(Field.CONTENT, sha256));
  }

  public Optional<SourceRecord> ofSegmentNamed(String name) {
    return find(new Key(Field.SEGMENT_NAME, name)).stream().findFirst();
  }

  Collection<SourceRecord> all() {
    return byId.values();
  }

  Optional<SourceRecord> withId(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  SourceIndex with(SourceRecord source) {
    String id = source.getId();
    PMap<Key, PSet<String>> changed = without(id).idsByKey;
    for (Key key : keys(source)) {
      changed = changed.plus(key, ids(changed, key).plus(id));
    }
    return new SourceIndex(byId.plus(id, source), changed);
  }

  SourceIndex without(String id) {
    PMap<Key, PSet<String>> changed = idsByKey;
    for (Key key : withId(id).map(SourceIndex::keys).orElse(List.of())) {
      PSet<String> rest = ids(changed, key).minus(id);
      changed = rest.isEmpty() ? changed.minus(key) : changed.plus(key, rest);
    }
    return new SourceIndex(byId.minus(id), changed);
  }

  private List<SourceRecord> find(Key key) {
    return ids(idsByKey, key).stream()
        .map(id -> requireNonNull(byId.get(id)))
        .sorted(comparingLong(SourceRecord::getLoadedMs).reversed())
        .toList();
  }

  private static PSet<String> ids(PMap<Key, PSet<String>> index, Key key) {
    return index.getOrDefault(key, HashTreePSet.empty());
  }

  private static List<Key> keys(SourceRecord source) {
    return List.of(
        new Key(Field.URI, source.getUri()),
        new Key(Field.CONTENT, source.getSha256()),
        new Key(Field.SEGMENT_NAME, source.getSegmentName()));
  }
}
