package dev.cuvee.controller.simulation;

import com.google.common.collect.Lists;
import dev.cuvee.controller.simulation.Node.Answer;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.time.Interval;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A user who loads files, sends them again, corrects them, and replaces whole days. */
final class Loader {
  private static final long MINUTE_MS = Duration.ofMinutes(1).toMillis();

  private final Simulation simulation;
  private final World world;
  private final Table table;
  private final Model model;
  private final List<InputFile> files = new ArrayList<>();

  Loader(Simulation simulation, Table table) {
    this.simulation = simulation;
    this.table = table;
    world = simulation.world;
    model = table.model;
  }

  void upload(Node node) {
    newFile().ifPresent(file -> send(node, Event.UPLOAD, file, null));
  }

  void repeat(Node node) {
    world.withOneOf(files, file -> send(node, Event.UPLOAD_REPEATED, file, null));
  }

  void correct(Node node) {
    world.withOneOf(
        files, old -> corrected(old).ifPresent(file -> send(node, Event.OVERWRITE, file, null)));
  }

  void replaceDay(Node node) {
    Interval day = Visits.drawDay(world);
    newFile(day).ifPresent(file -> send(node, Event.INTERVAL_REPLACED, file, day));
  }

  /** Empty when the model has no room for more rows. */
  Optional<InputFile> newFile() {
    return newFile(Visits.drawDay(world));
  }

  Optional<InputFile> corrected(InputFile old) {
    return make(old.name(), Lists.transform(old.rows(), Row::timeMs));
  }

  /** Loading a file takes away the rows of its other contents. */
  Model.Change loadOf(InputFile file) {
    return new Model.Change(
        file.bits(), () -> contentsOf(file).stream().mapToLong(InputFile::bits).sum());
  }

  /** The folder task leaves out a correction that it cannot make, and loads the other files. */
  Model.Change folderLoadOf(InputFile file) {
    return new Model.Change(file.bits(), loadOf(file).removes(), contentsOf(file).size() > 1);
  }

  /** Every content that the file's path has had. */
  List<InputFile> contentsOf(InputFile file) {
    return files.stream().filter(other -> other.name().equals(file.name())).toList();
  }

  /** Some files span two hours. */
  private Optional<InputFile> newFile(Interval day) {
    int minutes = world.chance(0.8) ? 60 : 120;
    return make(
        "p" + world.nextId(),
        Stream.generate(() -> day.startMs() + world.below(minutes) * MINUTE_MS)
            .limit(1 + world.below(3))
            .toList());
  }

  private Optional<InputFile> make(String name, List<Long> times) {
    if (!model.hasRoomFor(times.size())) {
      return Optional.empty();
    }
    List<Row> rows =
        times.stream().map(time -> model.newRow(time, world.below(Visits.USERS))).toList();
    InputFile file = new InputFile(table.name, name, rows);
    files.add(file);
    return Optional.of(file);
  }

  private void send(Node node, Event kind, InputFile file, Interval replaced) {
    world.trace.note("user sends", file, "to", node, replaced == null ? "" : replaced);
    Model.Change change = loadOf(file);
    if (replaced != null) {
      model.loadsAnew(file.bits());
      change = new Model.Change(file.bits(), () -> model.rowsWhere(row -> row.isIn(replaced)));
    }
    Model.Request request = model.begin(List.of(change));
    int stepsLeft = simulation.stepsLeft();
    Answer answer =
        node.request(
            () -> {
              TableSnapshot snapshot = node.catalog.table(table.name);
              Shelf.Local local = table.shelf.write(file.content());
              String action =
                  node.publisher.publish(
                      snapshot,
                      file.name(),
                      local.path(),
                      local.summary(),
                      file.origin(),
                      replaced);
              world.trace.note(" ", kind, action);
            });
    request.answered(answer);
    boolean overlapped = simulation.stepsLeft() != stepsLeft;
    if (kind == Event.UPLOAD && answer == Answer.REFUSED && !overlapped) {
      throw new Violation("The new file %s was refused, though nothing else was under way", file);
    }
    if (answer == Answer.UNKNOWN) {
      simulation.sendLate(later -> send(later, Event.UPLOAD_REPEATED, file, replaced));
    }
  }
}
