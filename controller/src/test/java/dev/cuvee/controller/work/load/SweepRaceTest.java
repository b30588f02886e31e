package dev.cuvee.controller.work.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.api.loads.IngestFixture;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Uploads beside sweeps and erasures, on a clock that steps. */
class SweepRaceTest {
  @TempDir private Path folder;
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final Catalog catalog =
      TestCatalog.open(new MemoryStore(), () -> now, (type, table, changedFromMs, at) -> Map.of());
  private final Queue<Executable> afterStoring = new ArrayDeque<>();
  private DeepStore store;
  private RetentionManager retention;

  @BeforeEach
  void leaveAnOrphan() throws IOException {
    store = new LocalDeepStore(folder.resolve("store"), () -> now);
    retention =
        new RetentionManager(
            catalog,
            store,
            folder.resolve("incoming"),
            () -> now,
            RetentionSettings.from(Map.of()));
    TestCatalog.addTable(catalog, IngestFixture.SCHEMA, IngestFixture.CONFIG);
    Path orphan = Files.writeString(folder.resolve("orphan"), "rows");
    store.put("t", catalog.table("t").id(), List.of(new NewFile("orphan", orphan)));
  }

  @Test
  void uploadsWorkAfterAnErasureByAClockThatRanAhead() throws IOException {
    now = now.plus(Duration.ofHours(3));
    retention.erase("t");
    now = now.minus(Duration.ofHours(3));

    uploadAndCheck();
  }

  @Test
  void uploadsWorkAfterASweepByAClockThatRanAhead() throws IOException {
    now = now.plus(Duration.ofDays(9));
    retention.runForAll();
    now = now.minus(Duration.ofDays(9));

    uploadAndCheck();
  }

  @Test
  void anUploadWhoseFileIsTakenBeforeItIsPublishedStoresItAgain() throws IOException {
    afterStoring.add(
        () -> {
          now = now.plus(Duration.ofDays(9));
          retention.runForAll();
        });
    afterStoring.add(() -> retention.erase("t"));

    uploadAndCheck();
    assertThat(afterStoring).isEmpty();
  }

  private void uploadAndCheck() throws IOException {
    TableSnapshot table = catalog.table("t");
    Path input = Files.writeString(folder.resolve("input"), "day,n\n19000,4", UTF_8);
    BuiltSegment built =
        new SegmentBuilder(table.config(), "csv", Map.of())
            .build(InputFile.of(input), "file:/input", folder.resolve("built"));
    new TestPublisher(catalog, racingStore(), () -> now)
        .publish(table, "a", built.path(), built.summary(), built.origin(), null);

    assertThat(catalog.table("t").liveSegments()).hasSize(1);
    assertThat(folder.resolve("store/t").toFile().list())
        .containsExactly(catalog.table("t").liveSegments().first().getFile());
  }

  private DeepStore racingStore() {
    return (DeepStore)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {DeepStore.class},
            (proxy, method, arguments) -> {
              Object result = method.invoke(store, arguments);
              if (method.getName().equals("put") && !afterStoring.isEmpty()) {
                afterStoring.remove().execute();
              }
              return result;
            });
  }
}
