package dev.cuvee.controller.simulation;

import com.google.common.hash.Hashing;
import dev.cuvee.controller.store.DeepStore.StoredFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The durable files of the one table. They outlive every controller. */
final class Shelf {
  /** {@code local} holds the bytes, and is never changed. */
  record File(Path local, List<Row> rows, Instant since) {
    File movedAt(Instant now) {
      return new File(local, rows, now);
    }
  }

  final Map<String, File> folder = new LinkedHashMap<>();
  final Map<String, File> trash = new LinkedHashMap<>();

  private final World world;
  private final Path scratch;

  Shelf(World world, Path scratch) {
    this.world = world;
    this.scratch = scratch;
  }

  /** A place for a file that is yet to be stored. */
  Path newPath() {
    return scratch.resolve("local-" + world.nextId());
  }

  StoredFile put(Path local) throws IOException {
    byte[] bytes = Files.readAllBytes(local);
    String name = "f" + world.nextId();
    List<Row> rows = Visits.read(bytes);
    folder.put(name, new File(local, rows, world.instant()));
    world.trace.note("  stored", name, "with rows", Row.numbers(Row.bitsOf(rows)));
    return new StoredFile(name, bytes.length, Hashing.crc32c().hashBytes(bytes).asInt());
  }

  String duplicate(String name) throws NoSuchFileException {
    String copy = "f" + world.nextId();
    folder.put(copy, find(name).movedAt(world.instant()));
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
