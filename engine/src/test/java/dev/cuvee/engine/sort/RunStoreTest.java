package dev.cuvee.engine.sort;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.engine.rows.RowShape;
import dev.cuvee.engine.rows.Rows;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class RunStoreTest {
  @Test
  void aBatchThatOutlivesAFailedMergeOpensNoFile(@TempDir Path folder) throws IOException {
    Rows batch = new Rows(RowShape.ONE_STRING);
    batch.extend(1);
    batch.strings(0).add(new byte[] {1});
    RunStore store = new RunStore(folder, 0, 1, bytes -> {});
    store.close();

    assertThatThrownBy(() -> store.add(batch)).isInstanceOf(ClosedChannelException.class);
  }
}
