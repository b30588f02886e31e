package dev.cuvee.controller.state.catalog;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import dev.cuvee.proto.SourceRecord;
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
  private static final Comparator<SourceRecord> OLDEST_FIRST =
      comparingLong(SourceRecord::getLoadedAfterVersion)
          .thenComparingLong(SourceRecord::getLoadedMs);

  /** The records in order of one field, so that those with the same value are neighbours. */
  private record ByField(Function<SourceRecord, String> field, PSortedSet<SourceRecord> sorted) {
    static ByField of(List<SourceRecord> sources, Function<SourceRecord, String> field) {
      Comparator<SourceRecord> order =
          comparing(field, PersistentCollections::compareByHash).thenComparing(SourceRecord::getId);
      return new ByField(field, PersistentCollections.setOf(sources, order));
    }

    /** Finds by the field that is set in {@code wanted}, whose empty id sorts first. */
    List<SourceRecord> like(SourceRecord wanted) {
      return sorted.tailSet(wanted).stream()
          .takeWhile(source -> field.apply(source).equals(field.apply(wanted)))
          .sorted(OLDEST_FIRST.reversed())
          .toList();
    }

    ByField plus(SourceRecord source) {
      return new ByField(field, sorted.plus(source));
    }

    ByField minus(SourceRecord source) {
      return new ByField(field, sorted.minus(source));
    }
  }

  private final PMap<String, SourceRecord> byId;
  private final ByField byUri;
  private final ByField byContent;
  private final ByField bySegmentName;

  private LoadedFileIndex(
      PMap<String, SourceRecord> byId, ByField byUri, ByField byContent, ByField bySegmentName) {
    this.byId = byId;
    this.byUri = byUri;
    this.byContent = byContent;
    this.bySegmentName = bySegmentName;
  }

  static LoadedFileIndex of(List<SourceRecord> sources) {
    return new LoadedFileIndex(
        PersistentCollections.mapOf(sources, SourceRecord::getId),
        ByField.of(sources, SourceRecord::getUri),
        ByField.of(sources, SourceRecord::getSha256),
        ByField.of(sources, SourceRecord::getSegmentName));
  }

  public List<SourceRecord> at(String uri) {
    return byUri.like(SourceRecord.newBuilder().setUri(uri).build());
  }

  /** All records that follow the given one in a fixed order, for paging. An empty id starts it. */
  public Stream<SourceRecord> after(String uri, String id) {
    SourceRecord last = SourceRecord.newBuilder().setUri(uri).setId(id).build();
    return (id.isEmpty() ? byUri.sorted() : byUri.sorted().tailSet(last, false)).stream();
  }

  public List<SourceRecord> withContent(String sha256) {
    return byContent.like(SourceRecord.newBuilder().setSha256(sha256).build());
  }

  public Optional<SourceRecord> ofSegmentNamed(String name) {
    return bySegmentName.like(SourceRecord.newBuilder().setSegmentName(name).build()).stream()
        .findFirst();
  }

  Collection<SourceRecord> all() {
    return byId.values();
  }

  Optional<SourceRecord> withId(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  LoadedFileIndex with(SourceRecord source) {
    LoadedFileIndex rest = without(source.getId());
    return new LoadedFileIndex(
        byId.plus(source.getId(), source),
        rest.byUri.plus(source),
        rest.byContent.plus(source),
        rest.bySegmentName.plus(source));
  }

  LoadedFileIndex without(String id) {
    SourceRecord source = byId.get(id);
    return source == null
        ? this
        : new LoadedFileIndex(
            byId.minus(id),
            byUri.minus(source),
            byContent.minus(source),
            bySegmentName.minus(source));
  }
}
