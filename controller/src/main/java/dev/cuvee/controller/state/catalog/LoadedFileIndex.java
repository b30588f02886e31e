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
    static ByField of(List<LoadedFileRecord> files, Function<LoadedFileRecord, String> field) {
      Comparator<LoadedFileRecord> order =
          comparing(field, PersistentCollections::compareByHash)
              .thenComparing(LoadedFileRecord::getId);
      return new ByField(field, PersistentCollections.setOf(files, order));
    }

    /**
     * The records with the same value as {@code wanted}. Its id is empty, so it sorts before them.
     */
    List<LoadedFileRecord> matching(LoadedFileRecord wanted) {
      return sorted.tailSet(wanted).stream()
          .takeWhile(file -> field.apply(file).equals(field.apply(wanted)))
          .sorted(OLDEST_FIRST.reversed())
          .toList();
    }

    ByField plus(LoadedFileRecord file) {
      return new ByField(field, sorted.plus(file));
    }

    ByField minus(LoadedFileRecord file) {
      return new ByField(field, sorted.minus(file));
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

  static LoadedFileIndex of(List<LoadedFileRecord> files) {
    return new LoadedFileIndex(
        PersistentCollections.mapOf(files, LoadedFileRecord::getId),
        ByField.of(files, LoadedFileRecord::getUri),
        ByField.of(files, LoadedFileRecord::getSha256),
        ByField.of(files, LoadedFileRecord::getSegmentName));
  }

  public List<LoadedFileRecord> at(String uri) {
    return byUri.matching(LoadedFileRecord.newBuilder().setUri(uri).build());
  }

  /** All records that follow the given one in a fixed order, for paging. An empty id starts it. */
  public Stream<LoadedFileRecord> after(String uri, String id) {
    LoadedFileRecord last = LoadedFileRecord.newBuilder().setUri(uri).setId(id).build();
    return (id.isEmpty() ? byUri.sorted() : byUri.sorted().tailSet(last, false)).stream();
  }

  public List<LoadedFileRecord> withContent(String sha256) {
    return byContent.matching(LoadedFileRecord.newBuilder().setSha256(sha256).build());
  }

  public Optional<LoadedFileRecord> ofSegmentNamed(String name) {
    return bySegmentName
        .matching(LoadedFileRecord.newBuilder().setSegmentName(name).build())
        .stream()
        .findFirst();
  }

  Collection<LoadedFileRecord> all() {
    return byId.values();
  }

  Optional<LoadedFileRecord> withId(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  LoadedFileIndex with(LoadedFileRecord file) {
    LoadedFileIndex rest = without(file.getId());
    return new LoadedFileIndex(
        byId.plus(file.getId(), file),
        rest.byUri.plus(file),
        rest.byContent.plus(file),
        rest.bySegmentName.plus(file));
  }

  LoadedFileIndex without(String id) {
    LoadedFileRecord file = byId.get(id);
    return file == null
        ? this
        : new LoadedFileIndex(
            byId.minus(id), byUri.minus(file), byContent.minus(file), bySegmentName.minus(file));
  }
}
