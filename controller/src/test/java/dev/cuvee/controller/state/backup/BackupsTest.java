package dev.cuvee.controller.state.backup;

import static dev.cuvee.controller.Clicks.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.Clicks;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogBackup;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.deepstore.RecoveryArea;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cases that the simulation meets rarely or never, such as a journal that has lost a file. */
class BackupsTest {
  @TempDir private Path folder;
  private Catalog catalog;
  private Backups backups;
  private DeepStore store;
  private RecoveryArea area;

  @BeforeEach
  void addTable() throws IOException {
    beginEmptyCatalog();
    catalog.update(tx -> new DefinitionWriter(tx).putTable(Clicks.config(1)));
  }

  @Test
  void aChangeOfAnEarlierTermIsNotConfirmed() throws IOException {
    long earlier = backups.term();
    backups.beginTerm();

    assertThat(backups.confirm(earlier)).isFalse();
    assertThat(backups.confirm(backups.term())).isTrue();
  }

  @Test
  void aFileThatTheCatalogNamesIsNotRemoved() throws IOException {
    String file = load("a").getFile();

    store.moveToTrash(TABLE, file);
    store.delete(TABLE, file);

    assertThat(folder.resolve("store").resolve(TABLE).resolve(file)).exists();
  }

  @Test
  void aCatalogThatIsBehindItsJournalDoesNotOwnTheStore() throws IOException {
    long next = catalog.state().identity().getSequence() + 1;
    area.write(BackupFile.journalName(catalog.state().identity(), next, next), ByteString.EMPTY);

    backups.beginTerm();

    assertThat(StoreOwnership.warning(catalog.state())).isPresent();
  }

  @Test
  void aRestoreStopsAtAGapInTheJournal() throws IOException {
    load("a");
    load("b");
    String lost = BackupFile.listIn(area).get(2).name();
    load("c");
    area.delete(lost);

    Restore.Report report = loseCatalog().fromStore(Set.of());

    assertThat(liveNames()).containsExactly("a");
    assertThat(report.notes().get(0)).startsWith("The last 2 changes to the catalog are lost");
    assertThat(area.listSetAside(TABLE)).hasSize(2);
  }

  @Test
  void aRestorePassesOverACatalogWhoseFirstBackupLandedLate() throws IOException {
    load("a");
    // Each id is random, so the catalogs are listed in any order.
    for (int late = 0; late < 20; late++) {
      Catalog lost = TestCatalog.open(InstantSource.system());
      DeepStore elsewhere =
          new LocalDeepStore(folder.resolve("late" + late), InstantSource.system());
      new Backups(lost, elsewhere.recovery(), () -> true).beginTerm();
      String claim = BackupFile.backupName(lost.state().identity());
      area.write(claim, elsewhere.recovery().read(claim));
    }

    loseCatalog().fromStore(Set.of());

    assertThat(liveNames()).containsExactly("a");
  }

  @Test
  void theNewestBackupNeedsNoFileThatHasLeftTheTrash() throws IOException {
    SegmentRecord deleted = load("a");
    load("b");
    backups.erasing(TABLE, () -> 0);
    catalog.update(tx -> tx.swap(TABLE, SegmentSwap.delete(List.of(deleted))));
    new RetentionManager(
            catalog,
            store,
            folder.resolve("incoming"),
            InstantSource.system(),
            RetentionSettings.from(Map.of()))
        .erase(TABLE);
    for (BackupFile file : BackupFile.listIn(area)) {
      if (!file.isBackup()) {
        area.delete(file.name());
      }
    }

    assertThat(loseCatalog().fromStore(Set.of()).missingFiles()).isZero();
    assertThat(liveNames()).containsExactly("b");
  }

  @Test
  void aLaterRestoreTakesBackTheFilesThatAnEarlierOneSetAside() throws IOException {
    CatalogBackup before = takeBackup();
    load("a");
    CatalogBackup after = takeBackup();
    assertThat(loseCatalog().fromFile(before, Set.of()).unnamedFiles()).isEqualTo(1);

    loseCatalog().fromFile(after, Set.of());

    assertThat(liveNames()).containsExactly("a");
  }

  @Test
  void anErasureWaitsForTheFilesThatWereSetAside() throws IOException {
    CatalogBackup before = takeBackup();
    load("a");
    loseCatalog().fromFile(before, Set.of());

    assertThatIOException()
        .isThrownBy(() -> backups.erasing(TABLE, () -> 0))
        .withMessageContaining("Unsettled.Segments/" + TABLE);
  }

  private void beginEmptyCatalog() throws IOException {
    DeepStore unguarded = new LocalDeepStore(folder.resolve("store"), InstantSource.system());
    area = unguarded.recovery();
    catalog = TestCatalog.open(InstantSource.system());
    backups = new Backups(catalog, area, () -> true);
    store = backups.guard(unguarded);
    backups.beginTerm();
  }

  private Restore loseCatalog() throws IOException {
    beginEmptyCatalog();
    return new Restore(catalog, store);
  }

  /** Each load gets a journal file of its own. */
  private SegmentRecord load(String name) throws IOException {
    NewFile file = new NewFile(name, Files.writeString(folder.resolve(name), name));
    var stored = store.put(TABLE, catalog.table(TABLE).id(), List.of(file)).get(0);
    SegmentRecord segment =
        SegmentRecord.newBuilder()
            .setName(name)
            .setFile(stored.name())
            .setBytes(stored.bytes())
            .setRows(1)
            .build();
    catalog.update(tx -> tx.swap(TABLE, SegmentSwap.publish(List.of(), List.of(segment))));
    backups.confirm(backups.term());
    return catalog.table(TABLE).liveSegmentNamed(name).orElseThrow();
  }

  private CatalogBackup takeBackup() throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    CatalogBackup.write(catalog.state(), bytes);
    return CatalogBackup.read(bytes.toByteString().newInput());
  }

  private List<String> liveNames() {
    return catalog.table(TABLE).liveSegments().stream().map(SegmentRecord::getName).toList();
  }
}
