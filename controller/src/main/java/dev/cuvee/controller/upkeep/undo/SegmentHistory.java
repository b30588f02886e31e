package dev.cuvee.controller.upkeep.undo;

import com.google.common.collect.Streams;
import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One page of what a segment was made from. It lists the replacements that led to the segment, the
 * last one first. Pages count the replacements' inputs, so one replacement may span several pages.
 *
 * @param source the file that the segment itself was loaded from, if it was
 * @param stepCount the replacements on all pages
 * @param inputCount the inputs on all pages
 * @param nextOffset where the next page begins; null on the last
 */
public record SegmentHistory(
    String segment,
    @Nullable LoadedFile source,
    int stepCount,
    long inputCount,
    List<Replacement> steps,
    @Nullable Long nextOffset) {

  /**
   * One of the {@code steps}. An outside writer's has no task, subtask or receipt.
   *
   * @param id that of its lineage entry
   * @param inputs those on this page
   */
  public record Replacement(
      String id,
      @Nullable String task,
      @Nullable String subtask,
      long timeMs,
      @Nullable Receipt receipt,
      int outputCount,
      int inputCount,
      List<Input> inputs) {}

  /** A segment that was either made by the replacement {@code madeBy}, or loaded from a file. */
  public record Input(String name, @Nullable String madeBy, @Nullable LoadedFile source) {}

  public record LoadedFile(String uri, String sha256, long rows, long loadedMs) {}

  /** Takes the name of a live segment, or else of one that a remembered replacement made. */
  public static SegmentHistory of(TableSnapshot table, String name, long offset, long limit) {
    Map<String, LineageEntry> makers = table.replacementsByOutputFile();
    String file = fileOf(table, name);
    List<LineageEntry> entries =
        Streams.stream(History.withAncestors(Stream.ofNullable(makers.get(file)).toList(), makers))
            .filter(entry -> entry.getFromCount() > 0)
            .toList();
    List<Replacement> page = new ArrayList<>();
    long position = 0;
    for (LineageEntry entry : entries) {
      long from = Math.max(0, offset - position);
      long to = Math.min(entry.getFromCount(), offset + limit - position);
      if (from < to) {
        List<Input> inputs =
            entry.getFromList().subList((int) from, (int) to).stream()
                .map(input -> input(table, input, makers.get(input.getFile())))
                .toList();
        page.add(describe(entry, inputs));
      }
      position += entry.getFromCount();
    }
    Long next = offset + limit < position ? Long.valueOf(offset + limit) : null;
    return new SegmentHistory(
        name, loadedFile(table, name, file), entries.size(), position, page, next);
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
        .flatMap(entry -> entry.getToList().stream())
        .filter(output -> output.getName().equals(name))
        .map(SegmentRef::getFile)
        .findFirst();
  }

  private static Replacement describe(LineageEntry entry, List<Input> inputs) {
    boolean byTask = !entry.getSubtask().isEmpty();
    return new Replacement(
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
        loadedFile(table, input.getName(), input.getFile()));
  }

  private static @Nullable LoadedFile loadedFile(TableSnapshot table, String name, String file) {
    return table
        .loadedFileIndex()
        .ofSegmentNamed(name)
        .filter(loaded -> loaded.getSegmentFile().equals(file))
        .map(
            loaded ->
                new LoadedFile(
                    loaded.getUri(), loaded.getSha256(), loaded.getRows(), loaded.getLoadedMs()))
        .orElse(null);
  }
}
