package dev.cuvee.controller.state.catalog;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import dev.cuvee.proto.LoadedFileRecord;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.pcollections.PMap;
import org.pcollections.PSortedSet;

/** The loaded files whose rows a table holds, merged or not. A look-up lists the newest first. */
public final class LoadedFileIndex {
  static final LoadedFileIndex EMPTY = of(List.of());

  /** The time orders only the records of earlier releases, which have no version. */
  private static final Comparator<LoadedFileRecord> OLDEST_FIRST =
      comparingLong(LoadedFileRecord::getLoadedAfterVersion)
          .thenComparingLong(LoadedFileRecord::getLoadedMs);

  /** The records in order of one field, so that those with the same value are neighbours. */
  private record ByField(
      Function<LoadedFileRecord, String> field, PSortedSet<LoadedFileRecord> sorted) {
    static ByField of(List<LoadedFileRecord> sources, Function<LoadedFileRecord, String> field) {
      Comparator<LoadedFileRecord> order =
          comparing(field, PersistentCollections::compareByHash)
              .thenComparing(LoadedFileRecord::getId);
      return new ByField(field, PersistentCollections.setOf(sources, order));
    }

    /** Finds by the field that is set in {@code wanted}, whose empty id sorts first. */
    List<LoadedFileRecord> like(LoadedFileRecord wanted) {
      return sorted.tailSet(wanted).stream()
          .takeWhile(source -> field.apply(source).equals(field.apply(wanted)))
          .sorted(OLDEST_FIRST.reversed())
          .toList();
    }

    ByField plus(LoadedFileRecord source) {
      return new ByField(field, sorted.plus(source));
    }

    ByField minus(LoadedFileRecord source) {
      return new ByField(field, sorted.minus(source));
    }
  }

  private final PMap<String, LoadedFileRecord> byId;
  private final ByField byUri;
  private final ByField byContent;
  private final ByField bySegmentName;

  private LoadedFileIndex(
      PMap<String, LoadedFileRecord> byId,
      ByField byUri,
      ByField byContent,
      ByField bySegmentName) {
    this.byId = byId;
    this.byUri = byUri;
    this.byContent = byContent;
    this.bySegmentName = bySegmentName;
  }

  static LoadedFileIndex of(List<LoadedFileRecord> sources) {
    return new LoadedFileIndex(
        PersistentCollections.mapOf(sources, LoadedFileRecord::getId),
        ByField.of(sources, LoadedFileRecord::getUri),
        ByField.of(sources, LoadedFileRecord::getSha256),
        ByField.of(sources, LoadedFileRecord::getSegmentName));
  }

  public List<LoadedFileRecord> at(String uri) {
    return byUri.like(LoadedFileRecord.newBuilder().setUri(uri).build());
  }

  /** All records that follow the given one in a fixed order, for paging. An empty id starts it. */
  public Stream<LoadedFileRecord> after(String uri, String id) {
    LoadedFileRecord last = LoadedFileRecord.newBuilder().setUri(uri).setId(id).build();
    return (id.isEmpty() ? byUri.sorted() : byUri.sorted().tailSet(last, false)).stream();
  }

  public List<LoadedFileRecord> withContent(String sha256) {
    return byContent.like(LoadedFileRecord.newBuilder().setSha256(sha256).build());
  }

  public Optional<LoadedFileRecord> ofSegmentNamed(String name) {
    return bySegmentName.like(LoadedFileRecord.newBuilder().setSegmentName(name).build()).stream()
        .findFirst();
  }

  Collection<LoadedFileRecord> all() {
    return byId.values();
  }

  Optional<LoadedFileRecord> withId(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  LoadedFileIndex with(LoadedFileRecord source) {
    LoadedFileIndex rest = without(source.getId());
    return new LoadedFileIndex(
        byId.plus(source.getId(), source),
        rest.byUri.plus(source),
        rest.byContent.plus(source),
        rest.bySegmentName.plus(source));
  }

  LoadedFileIndex without(String id) {
    LoadedFileRecord source = byId.get(id);
    return source == null
        ? this
        : new LoadedFileIndex(
            byId.minus(id),
            byUri.minus(source),
            byContent.minus(source),
            bySegmentName.minus(source));
  }
}
