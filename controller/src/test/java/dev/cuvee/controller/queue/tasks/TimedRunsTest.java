package dev.cuvee.controller.queue.tasks;

import static dev.cuvee.controller.Clicks.TABLE;
import static dev.cuvee.controller.PairingGenerator.TYPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.controller.PairingGenerator;
import dev.cuvee.controller.queue.tasks.QueueRig.FakeMinion;
import dev.cuvee.controller.queue.timers.SchedulerSettings;
import dev.cuvee.controller.queue.timers.TaskScheduler;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SubtaskRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimedRunsTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  @TempDir private Path folder;
  private QueueRig rig;

  @BeforeEach
  void start() throws IOException {
    rig = new QueueRig(folder, new PairingGenerator());
    rig.publish("a", "b");
  }

  @Test
  void aRunThatFindsNoWorkLeavesNothingBehind() throws IOException {
    TaskScheduler scheduler = scheduler(Map.of());
    scheduler.runForAll();
    rig.drain(rig.connect("m", "1", 1));
    int writes = rig.metadata.writeCount();

    scheduler.runForAll();

    assertThat(rig.catalog.state().tasks()).hasSize(1);
    assertThat(rig.metadata.writeCount()).isEqualTo(writes);
  }

  @Test
  void workThatFailedForGoodIsParkedWithItsReasonUntilOneCallResumesIt() throws IOException {
    TaskScheduler scheduler = scheduler(Map.of());
    FakeMinion minion = rig.connect("m", "1", 1);
    scheduler.runForAll();
    rig.failForGood(minion.assignments.remove());
    rig.restart();
    scheduler = scheduler(Map.of());
    minion = rig.connect("m", "1", 1);
    rig.publish("c", "d");

    scheduler.runForAll();
    rig.drain(minion);
    assertThat(rig.liveNames()).containsExactly("a", "b", "cd");
    assertThat(ParkedWork.forTimedRun(rig.catalog.state(), TYPE, rig.catalog.table(TABLE)))
        .extracting(SubtaskRecord::getInfo)
        .containsExactly("bad row");

    rig.schedule();
    rig.drain(minion);
    assertThat(rig.liveNames()).containsExactly("abcd");
    assertThat(ParkedWork.forTimedRun(rig.catalog.state(), TYPE, rig.catalog.table(TABLE)))
        .isEmpty();
  }

  @Test
  void aConfigEditReleasesParkedWork() {
    FakeMinion minion = rig.connect("m", "1", 1);
    rig.schedule();
    rig.failForGood(minion.assignments.remove());
    rig.configure("any", "edit");

    scheduler(Map.of()).runFor(TABLE);

    assertThat(minion.assignments).hasSize(1);
  }

  @Test
  void aScheduleFiresOnTimeAndFollowsEdits() {
    TaskScheduler scheduler = scheduler(Map.of());
    rig.configure("schedule", "0 */10 * ? * *");
    assertThat(firesAfter(scheduler, Duration.ZERO)).isFalse();
    assertThat(firesAfter(scheduler, Duration.ofMinutes(10).minusMillis(1))).isFalse();
    assertThat(firesAfter(scheduler, Duration.ofMillis(100))).isTrue();
    assertThat(firesAfter(scheduler, Duration.ofMillis(250))).as("twice in its second").isFalse();

    rig.configure("schedule", "0 0 3 * * ?");
    assertThat(firesAfter(scheduler, SECOND)).isFalse();
    assertThat(firesAfter(scheduler, Duration.ofHours(2))).isFalse();
    assertThat(firesAfter(scheduler, Duration.ofMinutes(50))).isTrue();

    rig.configure("schedule", "");
    assertThat(firesAfter(scheduler, Duration.ofDays(2))).isFalse();
  }

  @Test
  void aStoredScheduleThatFailsHoldsUpNoOtherTable() {
    TaskScheduler scheduler = scheduler(Map.of());
    rig.configure("schedule", "0 * * ? * *");
    TableConfig clicks = rig.catalog.table(TABLE).config();
    TableConfig other =
        TableConfig.parse(
            clicks.json().replace(TABLE, "other").replace("0 * * ? * *", "often"),
            new Schema("other", clicks.schema().fields()));
    rig.catalog.update(tx -> new DefinitionWriter(tx).putTable(other));
    scheduler.tick();

    assertThat(firesAfter(scheduler, Duration.ofMinutes(1))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"false, * * * * * ?", "true, 0 0 0 30 2 ?", "true, 0 0 0 1 1 ? 2020"})
  void aScheduleThatIsOffOrHasNoDateNeverFires(String enabled, String schedule) {
    TaskScheduler scheduler = scheduler(Map.of("controller.task.scheduler.enabled", enabled));
    rig.configure("schedule", schedule);
    scheduler.tick();

    assertThat(firesAfter(scheduler, Duration.ofDays(400))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "true, '3600 ', 3600",
    "'', 1h, 3600",
    "TRUE, 2s, 2",
    "true, -1s, -1",
    "false, 1h, 0"
  })
  void thePeriodMayBeBareSeconds(String enabled, String period, long seconds) {
    TaskScheduler scheduler =
        scheduler(
            Map.of(
                "controller.task.scheduler.enabled",
                enabled,
                "controller.task.frequencyPeriod",
                period));

    assertThat(scheduler.period()).hasSeconds(seconds);
    assertThat(scheduler.initialDelay()).isLessThanOrEqualTo(scheduler.period());
  }

  @ParameterizedTest
  @ValueSource(strings = {"controller.task.scheduler.enabled", "controller.task.frequencyPeriod"})
  void aBadSettingIsNamed(String key) {
    assertThatThrownBy(() -> scheduler(Map.of(key, "hourly")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(key, "hourly");
  }

  private boolean firesAfter(TaskScheduler scheduler, Duration time) {
    rig.control().deleteQueue(TYPE);
    rig.pass(time);
    scheduler.tick();
    return !rig.catalog.state().tasks().isEmpty();
  }

  private TaskScheduler scheduler(Map<String, String> properties) {
    return new TaskScheduler(
        rig.catalog, rig.queue, rig.types, SchedulerSettings.from(properties), rig.clock);
  }
}
