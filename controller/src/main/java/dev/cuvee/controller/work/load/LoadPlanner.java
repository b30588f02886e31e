package dev.cuvee.controller.work.load;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.LoadedFileIndex;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.UnroundedTimes;
import dev.cuvee.controller.work.load.LoadDecision.Action;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.Origin;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one job, which files are new, which correct an earlier one, and which the table has
 * already. It does no I/O.
 *
 * <p>Each earlier file answers for at most one of the job's, and the surest matches are made first.
 * So two files with equal content both load and neither loads twice, and when a.csv is rotated to
 * a.1.csv, the new a.csv is not taken for a correction.
 */
final class LoadPlanner {
  private enum Overlap {
    NONE,
    SLIGHT,
    MOST
  }

  private final TableSnapshot table;
  private final LoadedFileIndex sources;
  private final Instant now;
  private final Supplier<UnroundedTimes> merged;
  private final Map<String, LoadedFileRecord> earlierByFile = new HashMap<>();
  private final Set<String> matchedIds = new HashSet<>();
  private final Map<String, ConflictException> conflicts = new LinkedHashMap<>();
  private final Set<String> newNames = new HashSet<>();

  private LoadPlanner(TableSnapshot table, Instant now) {
    this.table = table;
    this.sources = table.loadedFileIndex();
    this.now = now;
    this.merged = Suppliers.memoize(() -> UnroundedTimes.ofMerged(table.liveSegments()));
  }

  /**
   * One load for each arrival, in order.
   *
   * @throws ConflictException if any of them could lose or double rows
   */
  static List<LoadDecision> plan(TableSnapshot table, List<StoredSegment> arrivals, Instant now) {
    LoadPlanner planner = new LoadPlanner(table, now);
    List<LoadDecision> loads = planner.decideAll(arrivals);
    if (!planner.conflicts.isEmpty()) {
      throw Iterables.get(planner.conflicts.values(), 0);
    }
    return loads;
  }

  /** Like {@link #plan}, but it leaves out the arrivals that conflict, and adds why to a list. */
  static List<LoadDecision> planWhatFits(
      TableSnapshot table, List<StoredSegment> arrivals, Instant now, List<String> causes) {
    LoadPlanner planner = new LoadPlanner(table, now);
    List<LoadDecision> loads = planner.decideAll(arrivals);
    planner
        .conflicts
        .values()
        .forEach(conflict -> causes.add(String.valueOf(conflict.getMessage())));
    return loads;
  }

  private List<LoadDecision> decideAll(List<StoredSegment> arrivals) {
    checkOneVersionOfEach(arrivals);
    EqualFiles equal = new EqualFiles(sources);
    forEach(arrivals, arrival -> match(arrival, this::sameFile));
    forEach(arrivals, arrival -> match(arrival, equal::inSamePartition));
    forEach(arrivals, arrival -> match(arrival, equal::whereOneHasNoPartition));
    forEach(arrivals, arrival -> match(arrival, this::earlierVersion));
    List<LoadDecision> loads = new ArrayList<>();
    forEach(arrivals, arrival -> loads.add(decide(arrival)));
    return loads;
  }

  /** An arrival that meets a conflict takes no further step. */
  private void forEach(List<StoredSegment> arrivals, Consumer<StoredSegment> step) {
    for (StoredSegment arrival : arrivals) {
      String file = arrival.segment().getFile();
      try {
        if (!conflicts.containsKey(file)) {
          step.accept(arrival);
        }
      } catch (ConflictException e) {
        conflicts.put(file, e);
      }
    }
  }

  /** For arrivals that take the place of all the rows of their times, and so are all new. */
  static List<LoadDecision> planAsNew(
      TableSnapshot table, List<StoredSegment> arrivals, Instant now) {
    LoadPlanner planner = new LoadPlanner(table, now);
    planner.checkOneVersionOfEach(arrivals);
    return arrivals.stream()
        .map(each -> new LoadDecision(each, Action.ADDED, planner.freeName(each, null), null, ""))
        .toList();
  }

  private void checkOneVersionOfEach(List<StoredSegment> arrivals) {
    Map<String, List<SegmentRecord>> byUri = new HashMap<>();
    for (StoredSegment arrival : arrivals) {
      if (!arrival.origin().isUpload()) {
        SegmentRecord segment = arrival.segment();
        List<SegmentRecord> others =
            byUri.computeIfAbsent(arrival.origin().uri(), uri -> new ArrayList<>());
        for (SegmentRecord other : others) {
          if (overlap(segment, other.getStartMs(), other.getEndMs()) != Overlap.NONE) {
            throw new ConflictException(
                "Segments %s and %s are two versions of %s; push only one of them"
                    .formatted(other.getName(), segment.getName(), arrival.origin().uri()));
          }
        }
        others.add(segment);
      }
    }
  }

  private void match(
      StoredSegment arrival, Function<StoredSegment, Iterable<LoadedFileRecord>> candidates) {
    if (!isTarget(arrival) && !earlierByFile.containsKey(arrival.segment().getFile())) {
      for (LoadedFileRecord source : candidates.apply(arrival)) {
        if (matchedIds.add(source.getId())) {
          earlierByFile.put(arrival.segment().getFile(), source);
          break;
        }
      }
    }
  }

  private List<LoadedFileRecord> sameFile(StoredSegment arrival) {
    Origin origin = arrival.origin();
    if (origin.hasFixedName()) {
      return sources.ofSegmentNamed(arrival.segment().getName()).stream().toList();
    }
    return sources.at(origin.uri()).stream()
        .filter(source -> source.getSha256().equals(origin.sha256()))
        .toList();
  }

  static Origin originOf(LoadedFileRecord source) {
    return new Origin(source.getUri(), source.getSha256());
  }

  /** Other content at the same path is a correction only if it is about the same times. */
  private List<LoadedFileRecord> earlierVersion(StoredSegment arrival) {
    if (arrival.origin().hasFixedName() || arrival.origin().isUpload()) {
      return List.of();
    }
    List<LoadedFileRecord> versions = overlappingAtSameUri(arrival);
    for (LoadedFileRecord version : versions) {
      if (versions.size() > 1 || overlap(arrival, version) == Overlap.SLIGHT) {
        throw new ConflictException(
            "%s was loaded before with other content, as segment %s (%s), and their times partly overlap. If it is a new file, give it another name; if it is a correction, replace its times. %s"
                .formatted(
                    arrival.origin().uri(),
                    version.getSegmentName(),
                    range(version),
                    remedy(arrival, version)));
      }
    }
    return versions;
  }

  private List<LoadedFileRecord> overlappingAtSameUri(StoredSegment arrival) {
    return sources.at(arrival.origin().uri()).stream()
        .filter(source -> !matchedIds.contains(source.getId()))
        .filter(source -> overlap(arrival, source) != Overlap.NONE)
        .toList();
  }

  private Overlap overlap(StoredSegment arrival, LoadedFileRecord source) {
    return overlap(arrival.segment(), source.getStartMs(), source.getEndMs());
  }

  /** MOST is at least half of the shorter range. Ranges that only touch do not overlap. */
  private Overlap overlap(SegmentRecord segment, long startMs, long endMs) {
    if (!segment.hasStartMs() || table.config().ingestion().refresh()) {
      return Overlap.MOST;
    }
    long shared = Math.min(endMs, segment.getEndMs()) - Math.max(startMs, segment.getStartMs());
    long shorter = Math.min(endMs - startMs, segment.getEndMs() - segment.getStartMs());
    if (2 * shared >= shorter) {
      return Overlap.MOST;
    }
    return shared > 0 ? Overlap.SLIGHT : Overlap.NONE;
  }

  private boolean isTarget(StoredSegment arrival) {
    return table.target(arrival.segment().getName()).isPresent();
  }

  private LoadDecision stage(StoredSegment arrival) {
    String name = arrival.segment().getName();
    if (!newNames.add(name)) {
      throw new ConflictException("Two of the files are both named as the target " + name);
    }
    return new LoadDecision(
        arrival, Action.STAGED, name, null, "it is hidden until endReplaceSegments");
  }

  private LoadDecision decide(StoredSegment arrival) {
    if (isTarget(arrival)) {
      return stage(arrival);
    }
    LoadedFileRecord earlier = earlierByFile.get(arrival.segment().getFile());
    if (earlier == null) {
      return add(arrival);
    }
    boolean sameContent = earlier.getSha256().equals(arrival.origin().sha256());
    Optional<SegmentRecord> live =
        table.segment(earlier.getSegmentFile()).filter(own -> table.isLive(own.getFile()));
    if (live.isEmpty() && !sameContent) {
      throw new ConflictException(
          "%s has changed since it was loaded, but its rows (%s) were %s, so they cannot be replaced alone. %s"
              .formatted(
                  arrival.origin().uri(),
                  range(earlier),
                  earlier.getSuperseded() ? "replaced by others" : "merged with others",
                  remedy(arrival, earlier)));
    }
    if (sameContent && LoadDecision.lacksPartitionOf(earlier, arrival)) {
      String note = "it has the content of " + earlier.getUri();
      return new LoadDecision(arrival, Action.UNCHANGED, earlier.getSegmentName(), earlier, note);
    }
    if (live.isPresent()
        && (!sameContent || live.get().hasQuarantine() || readsDifferently(arrival, live.get()))) {
      return new LoadDecision(arrival, Action.REPLACED, freeName(arrival, earlier), earlier, "");
    }
    String note = live.isEmpty() ? noteOnMerged(arrival, earlier) : "";
    return new LoadDecision(arrival, Action.UNCHANGED, earlier.getSegmentName(), earlier, note);
  }

  private String noteOnMerged(StoredSegment arrival, LoadedFileRecord earlier) {
    if (earlier.getSuperseded()) {
      return "the file's rows were replaced by others, and stay so";
    }
    String remedy =
        "; to load it anew, give cuvee ingest --replace an interval that holds " + range(earlier);
    if (earlier.getPurged()) {
      return "rows of the file may have been purged, and stay so";
    }
    if (merged.get().missesAnEndOf(earlier)) {
      return "some of the file's rows were deleted or have expired, and the rest are merged"
          + remedy;
    }
    return hasSameExtent(arrival.segment(), earlier)
        ? ""
        : "the file now gives other rows, but those loaded before are merged" + remedy;
  }

  private String remedy(StoredSegment arrival, LoadedFileRecord earlier) {
    if (!earlier.hasStartMs() || !arrival.segment().hasStartMs()) {
      return earlier.getPurged()
          ? "Delete all of the table's segments, then load its files again"
          : "Delete the segments that hold them, then load all of their files again";
    }
    Interval times = RangeSwap.timesOf(arrival.segment()).span(RangeSwap.timesOf(earlier));
    return new RangeSwap(table, times).advice();
  }

  /** The same file gives other rows after a change to the schema or to the reader's settings. */
  private static boolean readsDifferently(StoredSegment arrival, SegmentRecord live) {
    // The footer holds the URI, so the bytes can be compared only if that is the same.
    return Origin.fromProperties(live.getCustomMap())
            .filter(arrival.origin()::isSameFile)
            .isPresent()
        ? live.getCrc() != arrival.segment().getCrc()
        : !live.getSummaryJson().equals(arrival.segment().getSummaryJson());
  }

  private static boolean hasSameExtent(SegmentRecord segment, LoadedFileRecord source) {
    return segment.getRows() == source.getRows()
        && segment.getStartMs() == source.getStartMs()
        && segment.getEndMs() == source.getEndMs();
  }

  private LoadDecision add(StoredSegment arrival) {
    Origin origin = arrival.origin();
    String name = arrival.segment().getName();
    Optional<SegmentRecord> holder = table.liveSegmentNamed(name);
    if (origin.hasFixedName() && holder.isPresent()) {
      if (holder.get().getCrc() == arrival.segment().getCrc()) {
        return new LoadDecision(arrival, Action.UNCHANGED, name, null, "");
      }
      throw new ConflictException(
          "Segment %s holds merged rows of other files, so an upload cannot overwrite it"
              .formatted(name));
    }
    if (table.expiredTimes(now).contains(arrival.segment().getEndMs())) {
      return new LoadDecision(
          arrival,
          Action.EXPIRED,
          name,
          null,
          "all of its rows are older than the table's retention");
    }
    return new LoadDecision(
        arrival, Action.ADDED, freeName(arrival, null), null, noteOnNamesake(arrival));
  }

  private String noteOnNamesake(StoredSegment arrival) {
    if (arrival.origin().isUpload()) {
      return overlappingAtSameUri(arrival).stream()
          .findFirst()
          .map(
              namesake ->
                  "an earlier upload of this name and these times stays, as segment %s; to replace a segment, upload with its name as the fixed segment name"
                      .formatted(namesake.getSegmentName()))
          .orElse("");
    }
    boolean isReused =
        sources.at(arrival.origin().uri()).stream()
            .anyMatch(source -> !matchedIds.contains(source.getId()));
    return isReused ? "the rows loaded from this path before are of other times, and stay" : "";
  }

  /** Pinot's names come from times and positions, so two files may well propose the same one. */
  private String freeName(StoredSegment arrival, @Nullable LoadedFileRecord replaced) {
    String proposed = arrival.segment().getName();
    String name = proposed;
    for (int tries = 1; isTaken(name, replaced) || !newNames.add(name); tries++) {
      name = proposed + "_" + arrival.origin().sha256().substring(0, 8) + (tries > 1 ? tries : "");
    }
    return name;
  }

  private boolean isTaken(String name, @Nullable LoadedFileRecord replaced) {
    return (replaced == null || !replaced.getSegmentName().equals(name))
        && (table.liveSegmentNamed(name).isPresent()
            || table.target(name).isPresent()
            || sources.ofSegmentNamed(name).isPresent());
  }

  private static String range(LoadedFileRecord source) {
    return source.hasStartMs()
        ? Instant.ofEpochMilli(source.getStartMs()) + "/" + Instant.ofEpochMilli(source.getEndMs())
        : "all times";
  }
}
