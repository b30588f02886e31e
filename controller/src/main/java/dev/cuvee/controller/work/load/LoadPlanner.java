package dev.cuvee.controller.work.load;

import com.google.common.base.Suppliers;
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
 * Decides which of a job's files are new, which correct an earlier file, and which the table has
 * already.
 *
 * <p>Each file that was loaded earlier is matched to at most one of the job's, and the surest
 * matches are made first. So two files with equal content both load, and neither loads twice. And
 * when a.csv is rotated to a.1.csv, the old record goes to a.1.csv, so the new a.csv is not taken
 * for a correction.
 */
final class LoadPlanner {
  private enum Overlap {
    NONE,
    SLIGHT,
    MOST
  }

  private final TableSnapshot table;
  private final LoadedFileIndex loadedFiles;
  private final Instant now;
  private final Supplier<UnroundedTimes> mergedTimes;
  private final Map<String, LoadedFileRecord> earlierByFile = new HashMap<>();
  private final Set<String> matchedIds = new HashSet<>();
  private final Map<String, ConflictException> conflicts = new LinkedHashMap<>();
  private final Set<String> newNames = new HashSet<>();

  /** A planner serves one job. */
  LoadPlanner(TableSnapshot table, Instant now) {
    this.table = table;
    this.loadedFiles = table.loadedFileIndex();
    this.now = now;
    this.mergedTimes = Suppliers.memoize(() -> UnroundedTimes.ofMerged(table.liveSegments()));
  }

  /**
   * What to do with a job's segments.
   *
   * @param decisions in the order of the segments, less those that conflict
   * @param conflicts one for each segment that could lose or double rows
   */
  record Result(List<LoadDecision> decisions, List<ConflictException> conflicts) {}

  Result plan(List<StoredSegment> segments) {
    checkOneVersionOfEach(segments);
    EqualFiles equal = new EqualFiles(loadedFiles);
    forEach(segments, stored -> match(stored, this::sameFile));
    forEach(segments, stored -> match(stored, equal::inSamePartition));
    forEach(segments, stored -> match(stored, equal::whereOneHasNoPartition));
    forEach(segments, stored -> match(stored, this::earlierVersion));
    List<LoadDecision> decisions = new ArrayList<>();
    forEach(segments, stored -> decisions.add(decide(stored)));
    return new Result(decisions, List.copyOf(conflicts.values()));
  }

  /** Runs a step for each segment that has met no conflict so far. */
  private void forEach(List<StoredSegment> segments, Consumer<StoredSegment> step) {
    for (StoredSegment stored : segments) {
      String file = stored.file();
      try {
        if (!conflicts.containsKey(file)) {
          step.accept(stored);
        }
      } catch (ConflictException e) {
        conflicts.put(file, e);
      }
    }
  }

  /** For segments that replace all the rows of an interval, and so all count as new. */
  List<LoadDecision> planAsNew(List<StoredSegment> segments) {
    checkOneVersionOfEach(segments);
    return segments.stream()
        .map(each -> new LoadDecision(each, Action.ADDED, freeName(each, null), null, ""))
        .toList();
  }

  private void checkOneVersionOfEach(List<StoredSegment> segments) {
    Map<String, List<SegmentRecord>> byUri = new HashMap<>();
    for (StoredSegment stored : segments) {
      if (!stored.origin().isUpload()) {
        SegmentRecord segment = stored.segment();
        List<SegmentRecord> others =
            byUri.computeIfAbsent(stored.origin().uri(), uri -> new ArrayList<>());
        for (SegmentRecord other : others) {
          if (overlap(segment, other.getStartMs(), other.getEndMs()) != Overlap.NONE) {
            throw new ConflictException(
                "Segments %s and %s are two versions of %s; push only one of them"
                    .formatted(other.getName(), segment.getName(), stored.origin().uri()));
          }
        }
        others.add(segment);
      }
    }
  }

  private void match(
      StoredSegment stored, Function<StoredSegment, Iterable<LoadedFileRecord>> candidates) {
    if (!isTarget(stored) && !earlierByFile.containsKey(stored.file())) {
      for (LoadedFileRecord loaded : candidates.apply(stored)) {
        if (matchedIds.add(loaded.getId())) {
          earlierByFile.put(stored.file(), loaded);
          break;
        }
      }
    }
  }

  private List<LoadedFileRecord> sameFile(StoredSegment stored) {
    Origin origin = stored.origin();
    if (origin.hasFixedName()) {
      return loadedFiles.ofSegmentNamed(stored.name()).stream().toList();
    }
    return loadedFiles.at(origin.uri()).stream()
        .filter(loaded -> loaded.getSha256().equals(origin.sha256()))
        .toList();
  }

  /** Other content at the same path is a correction only if it covers about the same times. */
  private List<LoadedFileRecord> earlierVersion(StoredSegment stored) {
    if (stored.origin().hasFixedName() || stored.origin().isUpload()) {
      return List.of();
    }
    List<LoadedFileRecord> versions = overlappingAtSameUri(stored);
    for (LoadedFileRecord version : versions) {
      if (versions.size() > 1 || overlap(stored, version) == Overlap.SLIGHT) {
        throw new ConflictException(
            "%s was loaded before with other content, as segment %s (%s), and their times partly overlap. If it is a new file, give it another name; if it is a correction, replace its times. %s"
                .formatted(
                    stored.origin().uri(),
                    version.getSegmentName(),
                    timesText(version),
                    remedy(stored, version)));
      }
    }
    return versions;
  }

  private List<LoadedFileRecord> overlappingAtSameUri(StoredSegment stored) {
    return loadedFiles.at(stored.origin().uri()).stream()
        .filter(loaded -> !matchedIds.contains(loaded.getId()))
        .filter(loaded -> overlap(stored, loaded) != Overlap.NONE)
        .toList();
  }

  private Overlap overlap(StoredSegment stored, LoadedFileRecord loaded) {
    return overlap(stored.segment(), loaded.getStartMs(), loaded.getEndMs());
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

  private boolean isTarget(StoredSegment stored) {
    return table.target(stored.name()).isPresent();
  }

  private LoadDecision stage(StoredSegment stored) {
    String name = stored.name();
    if (!newNames.add(name)) {
      throw new ConflictException("Two of the files are both named as the target " + name);
    }
    return new LoadDecision(
        stored, Action.STAGED, name, null, "it is hidden until endReplaceSegments");
  }

  private LoadDecision decide(StoredSegment stored) {
    if (isTarget(stored)) {
      return stage(stored);
    }
    LoadedFileRecord earlier = earlierByFile.get(stored.file());
    if (earlier == null) {
      return add(stored);
    }
    boolean sameContent = earlier.getSha256().equals(stored.origin().sha256());
    Optional<SegmentRecord> live = table.liveSegment(earlier.getSegmentFile());
    if (live.isEmpty() && !sameContent) {
      throw new ConflictException(
          "%s has changed since it was loaded, but its rows (%s) were %s, so they cannot be replaced alone. %s"
              .formatted(
                  stored.origin().uri(),
                  timesText(earlier),
                  earlier.getSuperseded() ? "replaced by others" : "merged with others",
                  remedy(stored, earlier)));
    }
    if (sameContent && LoadDecision.lacksPartitionOf(earlier, stored)) {
      String note = "it has the content of " + earlier.getUri();
      return new LoadDecision(stored, Action.UNCHANGED, earlier.getSegmentName(), earlier, note);
    }
    if (live.isPresent()
        && (!sameContent || live.get().hasQuarantine() || readsDifferently(stored, live.get()))) {
      return new LoadDecision(stored, Action.REPLACED, freeName(stored, earlier), earlier, "");
    }
    String note = live.isEmpty() ? noteOnMerged(stored, earlier) : "";
    return new LoadDecision(stored, Action.UNCHANGED, earlier.getSegmentName(), earlier, note);
  }

  private String noteOnMerged(StoredSegment stored, LoadedFileRecord earlier) {
    if (earlier.getSuperseded()) {
      return "the file's rows were replaced by others, and stay so";
    }
    String remedy =
        "; to load it anew, give cuvee ingest --replace an interval that holds "
            + timesText(earlier);
    if (earlier.getPurged()) {
      return "rows of the file may have been purged, and stay so";
    }
    if (mergedTimes.get().missesAnEndOf(earlier)) {
      return "some of the file's rows were deleted or have expired, and the rest are merged"
          + remedy;
    }
    return hasSameRowsAndTimes(stored.segment(), earlier)
        ? ""
        : "the file now gives other rows, but those loaded before are merged" + remedy;
  }

  private String remedy(StoredSegment stored, LoadedFileRecord earlier) {
    if (!earlier.hasStartMs() || !stored.segment().hasStartMs()) {
      return earlier.getPurged()
          ? "Delete all of the table's segments, then load its files again"
          : "Delete the segments that hold them, then load all of their files again";
    }
    Interval times = RangeSwap.timesOf(stored.segment()).span(RangeSwap.timesOf(earlier));
    return new RangeSwap(table, times).advice();
  }

  /** The same file gives other rows after a change to the schema or to the reader's settings. */
  private static boolean readsDifferently(StoredSegment stored, SegmentRecord live) {
    // The footer holds the URI and the format, so the bytes can be compared only if those are the
    // same.
    boolean comparable =
        live.getFormat() == stored.segment().getFormat()
            && Origin.fromProperties(live.getCustomMap())
                .filter(stored.origin()::isSameFile)
                .isPresent();
    return comparable
        ? live.getCrc() != stored.segment().getCrc()
        : !live.getSummaryJson().equals(stored.segment().getSummaryJson());
  }

  private static boolean hasSameRowsAndTimes(SegmentRecord segment, LoadedFileRecord loaded) {
    return segment.getRows() == loaded.getRows()
        && segment.getStartMs() == loaded.getStartMs()
        && segment.getEndMs() == loaded.getEndMs();
  }

  private LoadDecision add(StoredSegment stored) {
    Origin origin = stored.origin();
    String name = stored.name();
    Optional<SegmentRecord> sameName = table.liveSegmentNamed(name);
    if (origin.hasFixedName() && sameName.isPresent()) {
      if (sameName.get().getCrc() == stored.segment().getCrc()) {
        return new LoadDecision(stored, Action.UNCHANGED, name, null, "");
      }
      throw new ConflictException(
          "Segment %s holds merged rows of other files, so an upload cannot overwrite it"
              .formatted(name));
    }
    if (table.expiredTimes(now).contains(stored.segment().getEndMs())) {
      String note = "all of its rows are older than the table's retention";
      return new LoadDecision(stored, Action.EXPIRED, name, null, note);
    }
    return new LoadDecision(
        stored, Action.ADDED, freeName(stored, null), null, noteOnReusedPath(stored));
  }

  private String noteOnReusedPath(StoredSegment stored) {
    if (stored.origin().isUpload()) {
      return overlappingAtSameUri(stored).stream()
          .findFirst()
          .map(
              earlier ->
                  "an earlier upload of this name and these times stays, as segment %s; to replace a segment, upload with its name as the fixed segment name"
                      .formatted(earlier.getSegmentName()))
          .orElse("");
    }
    boolean isReused =
        loadedFiles.at(stored.origin().uri()).stream()
            .anyMatch(loaded -> !matchedIds.contains(loaded.getId()));
    return isReused ? "the rows loaded from this path before are of other times, and stay" : "";
  }

  /** Pinot's names come from times and positions, so two files may well propose the same one. */
  private String freeName(StoredSegment stored, @Nullable LoadedFileRecord replaced) {
    String proposed = stored.name();
    String name = proposed;
    for (int tries = 1; isTaken(name, replaced) || !newNames.add(name); tries++) {
      name = proposed + "_" + stored.origin().sha256().substring(0, 8) + (tries > 1 ? tries : "");
    }
    return name;
  }

  private boolean isTaken(String name, @Nullable LoadedFileRecord replaced) {
    return (replaced == null || !replaced.getSegmentName().equals(name))
        && (table.liveSegmentNamed(name).isPresent()
            || table.target(name).isPresent()
            || loadedFiles.ofSegmentNamed(name).isPresent());
  }

  private static String timesText(LoadedFileRecord loaded) {
    return loaded.hasStartMs()
        ? Instant.ofEpochMilli(loaded.getStartMs()) + "/" + Instant.ofEpochMilli(loaded.getEndMs())
        : "all times";
  }
}
