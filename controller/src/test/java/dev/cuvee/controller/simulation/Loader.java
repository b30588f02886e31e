package dev.cuvee.controller.simulation;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.controller.simulation.Node.Answer;
import dev.cuvee.format.ingest.Origin;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.Interval;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A user who loads files, sends them again, corrects them, and replaces whole days. */
final class Loader {
  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final long MINUTE_MS = Duration.ofMinutes(1).toMillis();

  /** One content of a path. All contents of a path have the same times. */
  private record Version(String path, List<Row> rows) {}

  private final Simulation simulation;
  private final World world;
  private final Model model;
  private final List<Version> versions = new ArrayList<>();

  Loader(Simulation simulation) {
    this.simulation = simulation;
    world = simulation.world;
    model = simulation.model;
  }

  void upload(Node node) {
    newVersion(newPath(), drawTimes())
        .ifPresent(version -> send(node, Event.UPLOAD, version, null));
  }

  void repeat(Node node) {
    world.withOneOf(versions, version -> send(node, Event.UPLOAD_REPEATED, version, null));
  }

  void correct(Node node) {
    world.withOneOf(
        versions,
        old ->
            newVersion(old.path(), Lists.transform(old.rows(), Row::timeMs))
                .ifPresent(version -> send(node, Event.OVERWRITE, version, null)));
  }

  void replaceDay(Node node) {
    List<Long> times = drawTimes();
    long dayMs = times.get(0) / DAY_MS * DAY_MS;
    newVersion(newPath(), times)
        .ifPresent(
            version ->
                send(node, Event.INTERVAL_REPLACED, version, new Interval(dayMs, dayMs + DAY_MS)));
  }

  private String newPath() {
    return "p" + world.nextId();
  }

  /** Few buckets, so that files meet. Some files span two hours. */
  private List<Long> drawTimes() {
    long dayMs = (World.START.toEpochMilli() / DAY_MS - world.pick(List.of(0, 2, 2, 3))) * DAY_MS;
    int minutes = world.chance(0.8) ? 60 : 120;
    return Stream.generate(() -> dayMs + world.below(minutes) * MINUTE_MS)
        .limit(1 + world.below(3))
        .toList();
  }

  private Optional<Version> newVersion(String path, List<Long> times) {
    if (!model.hasRoomFor(times.size())) {
      return Optional.empty();
    }
    Version version =
        new Version(
            path,
            times.stream().map(time -> model.newRow(time, world.below(Visits.USERS))).toList());
    versions.add(version);
    return Optional.of(version);
  }

  private void send(Node node, Event kind, Version version, Interval replaced) {
    long bits = Row.bitsOf(version.rows());
    world.trace.note(
        "user sends",
        version.path(),
        Row.numbers(bits),
        "to",
        node,
        replaced == null ? "" : replaced);
    if (replaced != null) {
      model.loadsAnew(bits);
    }
    Model.Request request =
        model.begin(bits, () -> replaced == null ? rowsOfPath(version.path()) : rowsIn(replaced));
    Answer answer =
        node.call(
            () -> {
              TableSnapshot table = node.catalog.table(Visits.TABLE);
              Path file = simulation.shelf.newPath();
              Origin origin =
                  new Origin(
                      "file:/" + version.path(),
                      Strings.padEnd(Long.toHexString(bits) + "-", 64, '0'));
              SegmentSummary summary = Visits.write(file, version.rows());
              String action =
                  node.publisher.publish(table, version.path(), file, summary, origin, replaced);
              world.trace.note(" ", kind, action);
            });
    request.answered(answer);
    if (answer == Answer.UNKNOWN) {
      simulation.sendLate(later -> send(later, Event.UPLOAD_REPEATED, version, replaced));
    }
  }

  private long rowsOfPath(String path) {
    return Row.bitsOf(
        versions.stream()
            .filter(each -> each.path().equals(path))
            .flatMap(each -> each.rows().stream())
            .toList());
  }

  private long rowsIn(Interval interval) {
    return model.rowsWhere(
        row -> interval.startMs() <= row.timeMs() && row.timeMs() < interval.endMs());
  }
}
