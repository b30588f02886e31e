package dev.cuvee.controller.state.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.reflect.Reflection;
import com.google.protobuf.ByteString;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.state.deepstore.LocalDeepStore;
import dev.cuvee.controller.state.deepstore.RecoveryArea;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The deletion of old backups, while an append to the journal is half done. */
class JournalTest {
  private final Catalog catalog = TestCatalog.open(InstantSource.system());
  private final CountDownLatch drafted = new CountDownLatch(1);
  private final CountDownLatch mayFinish = new CountDownLatch(1);
  private RecoveryArea area;
  private Backups backups;
  private Future<?> append;

  @BeforeEach
  void beginAnAppend(@TempDir Path folder) throws Exception {
    area = new LocalDeepStore(folder, InstantSource.system()).recovery();
    backups = new Backups(catalog, withSlowAppends(), () -> true);
    backups.beginTerm();
    // A new term does not know what the backup holds, so a release writes another.
    backups.beginTerm();
    change();
    append = runUntilItWaits(() -> backups.confirm(backups.term()));
    drafted.await();
  }

  @Test
  void anErasureWaitsForTheAppendAndLeavesOneBackup() throws Exception {
    Future<?> erasure = runUntilItWaits(() -> backups.erasing("t", () -> 0));
    mayFinish.countDown();

    append.get();
    erasure.get();
    assertThat(area.list()).containsExactly(BackupFile.backupName(catalog.state().identity()));
  }

  @Test
  void backupsThatOvertakeTheAppendLeaveItsDraft() throws Exception {
    Future<?> overtaking =
        runUntilItWaits(
            () -> {
              area.write(BackupFile.backupName(catalog.state().identity()), ByteString.EMPTY);
              change();
              backups.release("t", "file");
              return null;
            });
    mayFinish.countDown();

    append.get();
    overtaking.get();
    assertThat(BackupFile.listIn(area)).hasSize(2).allMatch(BackupFile::isBackup);
  }

  private void change() {
    catalog.update(StoreOwnership::adopt);
  }

  private static Future<?> runUntilItWaits(Callable<?> work) {
    FutureTask<?> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.start();
    await().until(() -> thread.getState() != Thread.State.RUNNABLE);
    return task;
  }

  /** As in a folder, an append fails if its draft is deleted. */
  private RecoveryArea withSlowAppends() {
    return Reflection.newProxy(
        RecoveryArea.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("write") && arguments[0].toString().endsWith(".journal")) {
            String draft = arguments[0] + ".draft";
            area.write(draft, ByteString.EMPTY);
            drafted.countDown();
            mayFinish.await();
            assertThat(area.list()).contains(draft);
            area.delete(draft);
          }
          return method.invoke(area, arguments);
        });
  }
}
