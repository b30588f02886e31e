package dev.cuvee.controller.simulation;

import com.google.common.hash.Hashing;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.format.segment.SegmentSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The durable files of one table. They outlive every controller. */
final class Shelf {
  /** {@code local} holds the bytes, and is never changed. */
  record File(Path local, List<Row> rows, Instant since) {
    File movedAt(Instant now) {
      return new File(local, rows, now);
    }
  }

  record Local(Path path, SegmentSummary summary) {}

  final Map<String, File> folder = new LinkedHashMap<>();
  final Map<String, File> trash = new LinkedHashMap<>();

  final Map<String, File> setAside = new LinkedHashMap<>();
  private final World world;
  private final Path scratch;
  private final Map<Path, List<Row>> rowsByPath = new HashMap<>();

  Shelf(World world, Path scratch) {
    this.world = world;
    this.scratch = scratch;
  }

  /** Writes a segment that is yet to be stored. */
  Local write(Content content) throws IOException {
    Path path = scratch.resolve("local-" + world.nextId());
    rowsByPath.put(path, content.rows());
    return new Local(path, Visits.write(path, content));
  }

  /** A publisher stores a link to its file. A name keeps its stem's end, which may be a tag. */
  StoredFile put(NewFile file) throws IOException {
    Path local =
        file.path().resolveSibling(file.path().getFileName().toString().replace(".link", ""));
    String stem = file.segmentName();
    byte[] bytes = Files.readAllBytes(local);
    String name =
        "f"
            + world.nextId()
            + (stem.contains(".") ? stem.substring(stem.lastIndexOf('.')) + "." : "");
    List<Row> rows = rowsByPath.get(local);
    folder.put(name, new File(local, rows, world.clocks.ofStore.instant()));
    world.trace.note("  stored", name, "with rows", Row.numbers(Row.bitsOf(rows)));
    return new StoredFile(name, bytes.length, Hashing.crc32c().hashBytes(bytes).asInt());
  }

  /** The files in all three places. */
  Map<String, File> allFiles() {
    Map<String, File> all = new LinkedHashMap<>(folder);
    all.putAll(trash);
    all.putAll(setAside);
    return all;
  }

  String duplicate(String name) throws NoSuchFileException {
    String copy = "f" + world.nextId();
    folder.put(copy, find(name).movedAt(world.clocks.ofStore.instant()));
    world.trace.note(" ", Event.UNDO_FROM_TRASH, "copies", name, "to", copy);
    return copy;
  }

  File find(String name) throws NoSuchFileException {
    File file = folder.getOrDefault(name, trash.get(name));
    if (file == null) {
      throw new NoSuchFileException(name);
    }
    return file;
  }
}
