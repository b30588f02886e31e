package dev.cuvee.controller.upkeep.quarantine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.cuvee.controller.Clicks;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is quarantined, and above all what is not. */
final class InspectorTest {
  private static final String TABLE = Clicks.TABLE;
  private static final InstantSource CLOCK = InstantSource.system();

  private final MemoryStore metadata = new MemoryStore();
  private final Catalog catalog = open();

  /** What happens to the next reads: each takes one of these. */
  private final Queue<Callable<SeekableByteChannel>> mishaps = new ConcurrentLinkedQueue<>();

  @TempDir Path folder;
  private DeepStore store;
  private Inspector inspector;
  private SegmentRecord segment;
  private byte[] whole;
  private boolean storeAnswers = true;

  @BeforeEach
  void publishTwoSegments() throws IOException {
    DeepStore real = new LocalDeepStore(folder.resolve("store"), CLOCK);
    store =
        Reflection.newProxy(
            DeepStore.class,
            (proxy, method, arguments) -> {
              var mishap = method.getName().equals("open") ? mishaps.poll() : null;
              return mishap == null ? invoke(real, method, arguments) : mishap.call();
            });
    inspector =
        new Inspector(
            catalog,
            store,
            () -> {
              if (!storeAnswers) {
                throw new IOException("no store");
              }
            });
    catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));
    segment = publish("a", 4);
    publish("b", 4);
    whole = Files.readAllBytes(pathOf(segment));
  }

  @Test
  void verifyFindsAFlipInAnyByteAndACutAtAnyLength() throws IOException {
    Random random = new Random(8);
    for (int at = 0; at < whole.length; at++) {
      byte[] flipped = whole.clone();
      flipped[at] ^= (byte) (1 << random.nextInt(8));
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, at))) {
        Files.write(pathOf(segment), damaged);
        for (FileCheck check : FileCheck.values()) {
          assertThat(check.problem(store, catalog.table(TABLE), segment)).as("%d", at).isPresent();
        }
      }
    }
    assertThat(verify().problems()).extracting(Verification.Problem::segment).containsExactly("a");
  }

  @Test
  void aQuarantineSurvivesARestartAndEndsWithAGoodCopy() throws IOException {
    Files.delete(pathOf(segment));
    assertThat(inspect().orElseThrow().getQuarantine().getReason()).contains("missing");
    assertThat(open().table(TABLE).quarantined()).hasSize(1);

    Files.write(pathOf(segment), whole);
    assertThat(verify().problems()).isEmpty();
    assertThat(catalog.table(TABLE).quarantined()).isEmpty();
    assertThat(open().table(TABLE).quarantined()).isEmpty();
  }

  @Test
  void aRecordThatItsRowsDoNotBearOutIsFound() throws IOException {
    SegmentRecord.Builder wrong = store("c", 4).toBuilder();
    wrong.setSummaryJson(store("d", 1).getSummaryJson().replace("\"rows\":1", "\"rows\":4"));
    catalog.update(tx -> tx.swap(TABLE, SegmentSwap.publish(List.of(), List.of(wrong.build()))));

    assertThat(verify().problems()).singleElement().asString().contains("=c,", "totals");
  }

  @Test
  void troubleOnTheWayToAGoodFileQuarantinesNothing() throws IOException {
    Path garbled = Files.write(folder.resolve("garbled"), new byte[whole.length]);
    mishaps.add(() -> Files.newByteChannel(garbled));
    assertThat(inspect()).isEmpty();

    Callable<SeekableByteChannel> timeOut =
        () -> {
          throw new IOException("timed out");
        };
    mishaps.add(timeOut);
    assertThat(verify().problems())
        .extracting(Verification.Problem::quarantined)
        .containsExactly(false);

    storeAnswers = false;
    mishaps.add(timeOut);
    assertThatThrownBy(this::verify).hasMessage("no store");
    assertThat(catalog.table(TABLE).quarantined()).isEmpty();
  }

  @Test
  void aMissingMountQuarantinesNothing() throws IOException {
    Path tableFolder = store.localFolder(TABLE).orElseThrow();
    Files.move(tableFolder, folder.resolve("unmounted"));
    Files.createDirectory(tableFolder);

    assertThatThrownBy(this::verify).hasMessageContaining("mounted");
    assertThatThrownBy(this::inspect).hasMessageContaining("mounted");
    assertThat(catalog.table(TABLE).quarantined()).isEmpty();
  }

  @Test
  void aLargeTableIsVerifiedInStepsThatMeetEachFileOnce() throws IOException {
    List<SegmentRecord> copies = new ArrayList<>();
    for (int i = 0; i < 2_100; i++) {
      copies.add(segment.toBuilder().setName("c" + i).setFile("c" + i + ".parquet").build());
      Files.write(pathOf(copies.get(i)), whole);
    }
    catalog.update(tx -> tx.swap(TABLE, SegmentSwap.publish(List.of(), copies)));

    Verification first = verify();
    Verification last =
        Verification.nextBatch(inspector, store, catalog.table(TABLE), first.next());
    assertThat(first.segments() + last.segments()).isEqualTo(2_102);
    assertThat(first.remainingBytes()).isEqualTo(last.bytes());
    assertThat(last.next()).isNull();
  }

  private Verification verify() throws IOException {
    return Verification.nextBatch(inspector, store, catalog.table(TABLE), "");
  }

  private Optional<SegmentRecord> inspect() throws IOException {
    return inspector.inspect(TABLE, List.of(segment.getFile()));
  }

  private Catalog open() {
    return TestCatalog.open(metadata, CLOCK, (type, table, changedFromMs, now) -> Map.of());
  }

  private SegmentRecord store(String name, long rows) throws IOException {
    Path file = Clicks.file(folder, rows);
    SegmentSummary summary = SegmentReader.open(file).summary();
    var stored =
        store.put(TABLE, catalog.table(TABLE).id(), List.of(new DeepStore.NewFile(name, file)));
    return SegmentRecords.describe(name, stored.get(0), summary, Instant.EPOCH).build();
  }

  private SegmentRecord publish(String name, long rows) throws IOException {
    SegmentRecord stored = store(name, rows);
    catalog.update(tx -> tx.swap(TABLE, SegmentSwap.publish(List.of(), List.of(stored))));
    return stored;
  }

  private Path pathOf(SegmentRecord stored) {
    return Path.of(store.uri(TABLE, stored.getFile()));
  }

  private static Object invoke(DeepStore real, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
