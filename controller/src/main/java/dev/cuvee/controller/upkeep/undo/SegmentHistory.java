package dev.cuvee.controller.upkeep.undo;

import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One page of what a segment was made from. The steps are walked from the last one back, and a page
 * is a stretch of their inputs.
 *
 * @param source the file that the segment itself was loaded from, if it was
 * @param stepCount of all pages, as is {@code inputCount}
 * @param nextOffset where the next page begins; null on the last
 */
public record SegmentHistory(
    String segment,
    @Nullable Source source,
    int stepCount,
    long inputCount,
    List<Step> steps,
    @Nullable Long nextOffset) {

  /**
   * One rewrite. An outside writer's has no task, subtask or receipt.
   *
   * @param id that of its lineage entry
   * @param inputs those on this page
   */
  public record Step(
      String id,
      @Nullable String task,
      @Nullable String subtask,
      long timeMs,
      @Nullable Receipt receipt,
      int outputCount,
      int inputCount,
      List<Input> inputs) {}

  /** A segment that the step with the id {@code madeBy} made, or one that was loaded. */
  public record Input(String name, @Nullable String madeBy, @Nullable Source source) {}

  /** A loaded file. */
  public record Source(String uri, String sha256, long rows, long loadedMs) {}

  /** Takes the name of a live segment, or else of one that a remembered step made. */
  public static SegmentHistory of(TableSnapshot table, String name, long offset, long limit) {
    Map<String, LineageEntry> makers = new HashMap<>();
    table
        .replacements()
        .forEach(step -> step.getToList().forEach(to -> makers.put(to.getFile(), step)));
    String file = fileOf(table, name);
    List<LineageEntry> steps = stepsBehind(file, makers);
    List<Step> page = new ArrayList<>();
    long position = 0;
    for (LineageEntry step : steps) {
      long from = Math.max(0, offset - position);
      long to = Math.min(step.getFromCount(), offset + limit - position);
      if (from < to) {
        List<Input> inputs =
            step.getFromList().subList((int) from, (int) to).stream()
                .map(input -> input(table, input, makers.get(input.getFile())))
                .toList();
        page.add(step(step, inputs));
      }
      position += step.getFromCount();
    }
    Long next = offset + limit < position ? Long.valueOf(offset + limit) : null;
    return new SegmentHistory(name, source(table, name, file), steps.size(), position, page, next);
  }

  private static String fileOf(TableSnapshot table, String name) {
    return table
        .liveSegmentNamed(name)
        .map(SegmentRecord::getFile)
        .or(() -> lastMadeFile(table, name))
        .orElseThrow(
            () ->
                new NotFoundException(
                    "Failed to find segment: %s in table: %s".formatted(name, table.name())));
  }

  private static Optional<String> lastMadeFile(TableSnapshot table, String name) {
    return table
        .replacements()
        .sorted(History.OLDEST_FIRST.reversed())
        .flatMap(step -> step.getToList().stream())
        .filter(output -> output.getName().equals(name))
        .map(SegmentRef::getFile)
        .findFirst();
  }

  private static List<LineageEntry> stepsBehind(String file, Map<String, LineageEntry> makers) {
    List<LineageEntry> steps = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    List<String> files = new ArrayList<>(List.of(file));
    for (int next = 0; next < files.size(); next++) {
      LineageEntry maker = makers.get(files.get(next));
      if (maker != null && maker.getFromCount() > 0 && seen.add(maker.getId())) {
        steps.add(maker);
        maker.getFromList().forEach(input -> files.add(input.getFile()));
      }
    }
    return steps;
  }

  private static Step step(LineageEntry entry, List<Input> inputs) {
    boolean byTask = !entry.getSubtask().isEmpty();
    return new Step(
        entry.getId(),
        byTask ? History.taskOf(entry) : null,
        byTask ? entry.getSubtask() : null,
        entry.getTimestampMs(),
        entry.getReceipt().isEmpty() ? null : Json.read(entry.getReceipt(), Receipt.class),
        entry.getToCount(),
        entry.getFromCount(),
        inputs);
  }

  private static Input input(TableSnapshot table, SegmentRef input, @Nullable LineageEntry maker) {
    return new Input(
        input.getName(),
        maker == null || maker.getFromCount() == 0 ? null : maker.getId(),
        source(table, input.getName(), input.getFile()));
  }

  private static @Nullable Source source(TableSnapshot table, String name, String file) {
    return table
        .loadedFileIndex()
        .ofSegmentNamed(name)
        .filter(own -> own.getSegmentFile().equals(file))
        .map(own -> new Source(own.getUri(), own.getSha256(), own.getRows(), own.getLoadedMs()))
        .orElse(null);
  }
}
