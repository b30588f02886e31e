package dev.cuvee.it.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cuvee.cli.Shell;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.it.CuveeProcess;
import dev.cuvee.it.Launcher;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A whole cluster is killed around its commit in the other catalog, and started again. */
@Tag("long")
class LakeKillIT {
  @Test
  void noRowIsLostDoubledOrRolledUpTwice(@TempDir Path folder) throws Exception {
    try (Lake lake = new Lake(folder.resolve("lake"), /* inS3= */ false);
        Launcher launcher = new Launcher(folder)) {
      Events events = new Events(lake, 2);
      Object[] start = {"start", "--port", 0, "--data-dir", folder.resolve("cluster")};
      CuveeProcess cluster = launcher.run(start);
      new Shell("--controller", cluster.address())
          .ok(
              Stream.concat(
                      Stream.of("iceberg", "attach", "events"),
                      lake.flags(Lake.nameOf(events.table), Events.hourlyWith()).stream())
                  .toArray());
      int files = 0;
      // A rollup's first request tags its inputs, its second commits it, and its third tags that.
      for (Kill kill : List.of(new Kill(1, false), new Kill(1, true), new Kill(2, false))) {
        events.add(0).add(0);
        files += 2;
        CuveeProcess victim = cluster;
        lake.interferences.addAll(
            Collections.nCopies(
                kill.requestsBefore,
                deliver -> {
                  deliver.run();
                  return true;
                }));
        lake.interferences.add(
            deliver -> {
              victim.kill();
              if (kill.arrives) {
                deliver.run();
              }
              return false;
            });
        String task =
            new Shell("--controller", victim.address())
                .json("schedule", "events")
                .path("IcebergTask")
                .asText();
        await().atMost(Duration.ofMinutes(1)).until(() -> !victim.process().isAlive());
        cluster = launcher.run(start);
        ControllerClient rest = new ControllerClient(cluster.address());
        await()
            .atMost(Duration.ofMinutes(1))
            .untilAsserted(
                () ->
                    assertThat(rest.get("/tasks/task/" + task + "/state").asText())
                        .isEqualTo("COMPLETED"));

        assertThat(events.rows.all()).as("%s", kill).isEqualTo(Events.hourly(0, files));
        assertThat(events.table.snapshots())
            .filteredOn(snapshot -> task.equals(snapshot.summary().get("cuvee.task")))
            .hasSize(1);
      }
    }
  }

  private record Kill(int requestsBefore, boolean arrives) {}
}
