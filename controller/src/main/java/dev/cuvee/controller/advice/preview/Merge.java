package dev.cuvee.controller.advice.preview;

import static java.util.stream.Collectors.toSet;

import dev.cuvee.controller.tasktype.MergeGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A planned subtask, whose inputs are real segments or the pieces of earlier merges. */
final class Merge {
  /**
   * An output that exists only in the preview.
   *
   * @param cellPieces how many pieces its cell has
   * @param origin its share of the table's live segments
   */
  record Piece(Merge madeBy, Cell cell, int cellPieces, Volume origin, boolean exact) {}

  /** Merges of one kind do the same to their rows, so one can stand for another. */
  record Kind(
      MergeType type,
      @Nullable TimeGrain bucket,
      @Nullable TimeGrain rounding,
      List<String> erased,
      List<String> sortedBy,
      @Nullable String filter) {}

  private final int number;
  private final PlannedSubtask plan;
  private final MergeSpec spec;
  private final List<SegmentRecord> files = new ArrayList<>();
  private final Map<String, Piece> pieces = new LinkedHashMap<>();
  private final Volume input;
  private final Volume origin;

  Merge(int number, PlannedSubtask plan, Map<String, Piece> piecesByFile) {
    this.number = number;
    this.plan = plan;
    this.spec = MergeGenerator.spec(plan);
    for (SegmentRecord segment : plan.inputs()) {
      Piece piece = piecesByFile.get(segment.getFile());
      if (piece != null) {
        pieces.put(segment.getFile(), piece);
      } else if (segment.getRows() > 0) {
        files.add(segment);
      }
    }
    this.input = Volume.of(plan.inputs());
    this.origin = plan.inputs().stream().map(this::originOf).reduce(Volume.NONE, Volume::plus);
  }

  int number() {
    return number;
  }

  PlannedSubtask plan() {
    return plan;
  }

  MergeSpec spec() {
    return spec;
  }

  Kind kind() {
    return new Kind(
        spec.type(),
        spec.layout().bucket(),
        spec.changes().rounding(),
        spec.changes().erased(),
        spec.layout().sortedBy(),
        spec.changes().filter());
  }

  /** Empty for a task type without levels. */
  String level() {
    return plan.configs().getOrDefault(MergeGenerator.LEVEL, "");
  }

  /** Whether rows with equal keys become one. */
  boolean isKeyed() {
    return spec.type() != MergeType.CONCAT;
  }

  boolean keepsEveryRow() {
    return !isKeyed() && spec.changes().filter() == null;
  }

  long rounded(long millis) {
    TimeGrain rounding = spec.changes().rounding();
    return rounding == null ? millis : rounding.floor(millis);
  }

  Volume input() {
    return input;
  }

  /** The live data behind its inputs. */
  Volume origin() {
    return origin;
  }

  Volume originOf(SegmentRecord segment) {
    Piece piece = pieces.get(segment.getFile());
    return piece == null ? Volume.of(segment) : piece.origin();
  }

  boolean hasExactInputs() {
    return pieces.values().stream().allMatch(Piece::exact);
  }

  /** The ways by which real files' rows come to this merge. */
  List<Route> routes() {
    List<Route> routes = new ArrayList<>();
    if (!files.isEmpty()) {
      routes.add(new Route(files, List.of(), this));
    }
    Map<Merge, Set<Cell>> taken = new LinkedHashMap<>();
    for (Piece piece : pieces.values()) {
      taken.computeIfAbsent(piece.madeBy(), unused -> new HashSet<>()).add(piece.cell());
    }
    taken.forEach(
        (earlier, cells) -> earlier.routes().forEach(route -> routes.add(route.on(cells, this))));
    return routes;
  }

  /** Nothing tells which of a cell's rows are in which piece, so only whole cells can be read. */
  boolean takesWholeCells() {
    Map<List<Object>, Integer> missing = new HashMap<>();
    Set<Merge> seen = new HashSet<>();
    for (Set<Merge> merges = Set.of(this); !merges.isEmpty(); ) {
      List<Piece> taken = merges.stream().flatMap(merge -> merge.pieces.values().stream()).toList();
      for (Piece piece : taken) {
        missing.compute(
            List.of(piece.madeBy(), piece.cell()),
            (cell, count) -> (count == null ? piece.cellPieces() : count) - 1);
      }
      merges = taken.stream().map(Piece::madeBy).filter(seen::add).collect(toSet());
    }
    return missing.values().stream().allMatch(count -> count == 0);
  }
}
