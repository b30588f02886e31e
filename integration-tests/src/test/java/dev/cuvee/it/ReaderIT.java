package dev.cuvee.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class ReaderIT {
  private static final int ROUNDS = 100;

  private final AtomicInteger sent = new AtomicInteger();
  private final AtomicInteger acknowledged = new AtomicInteger();
  private final AtomicBoolean done = new AtomicBoolean();
  @TempDir Path folder;

  @Test
  void aReaderSeesEachAcknowledgedRowOnceDuringMergesAndRetention() throws Exception {
    try (Launcher cuvee = new Launcher(folder)) {
      String url = cuvee.run("start", "--port", 0, "--data-dir", folder.resolve("data")).address();
      Tutorial table = new Tutorial(cuvee, url);
      table.addTable();
      table.load();
      table.checkLoaded();
      FutureTask<Integer> reads = new FutureTask<>(() -> readUntilDone(table));
      new Thread(reads).start();
      try {
        for (int round = 0; round < ROUNDS; round++) {
          String row = "2024-05-06 11:%02d:%02d,/late,FR,1,1".formatted(round / 60, round % 60);
          sent.incrementAndGet();
          table.upload("viewedAt,page,country,views,slowestMs\n" + row);
          acknowledged.incrementAndGet();
          table.merge();
          table.runRetention();
        }
      } finally {
        done.set(true);
      }
      assertThat(reads.get()).isPositive();
      assertThat(table.rows("select count(*), sum(views) from pageViews")).isEqualTo("[[5,160]]");
    }
  }

  private int readUntilDone(Tutorial table) throws Exception {
    int reads = 0;
    for (; !done.get(); reads++) {
      int atLeast = acknowledged.get();
      String added = table.rows("select sum(views) - 60 from pageViews");
      assertThat(Integer.parseInt(added.replaceAll("[\\[\\]]", ""))).isBetween(atLeast, sent.get());
    }
    return reads;
  }
}
