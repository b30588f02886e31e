package dev.cuvee.it.cluster;

import com.google.common.reflect.Reflection;
import dev.cuvee.format.Json;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.minion.Minion;
import dev.cuvee.minion.MinionConfig;
import dev.cuvee.minion.merge.MergeRollupExecutor;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A real minion, tagged {@code faulty}, whose merges go wrong as a test asks. */
public final class FaultyMinion implements TaskExecutor {
  /** What goes wrong. */
  public enum Fault {
    NONE,
    THROWS,
    LOSES_A_ROW
  }

  public final AtomicInteger attempts = new AtomicInteger();
  public volatile Fault fault = Fault.NONE;

  public Minion start(String zooKeeper, Path scratch) throws IOException {
    Map<String, String> settings =
        Map.of(
            "controller.zk.str", zooKeeper, "minion.tags", "faulty", "dataDir", scratch.toString());
    return Minion.start(MinionConfig.from(settings), new SimpleMeterRegistry(), List.of(this));
  }

  @Override
  public String taskType() {
    return "MergeRollupTask";
  }

  @Override
  public void execute(TaskContext context) throws IOException {
    // A test holds attempts up by holding this lock.
    synchronized (this) {
      attempts.incrementAndGet();
    }
    if (fault == Fault.THROWS) {
      throw new IOException("out of order");
    }
    SegmentSchema schema = Json.read(context.payload(), MergeSpec.class).storedSchema();
    new MergeRollupExecutor()
        .execute(
            Reflection.newProxy(
                TaskContext.class,
                (proxy, method, arguments) -> {
                  if (fault == Fault.LOSES_A_ROW && method.getName().equals("addOutput")) {
                    dropLastRow((Path) arguments[0], schema);
                  }
                  return method.invoke(context, arguments);
                }));
  }

  private static void dropLastRow(Path file, SegmentSchema schema) throws IOException {
    SegmentReader reader = SegmentReader.open(file);
    List<ColumnVector> vectors = new ArrayList<>();
    for (Column column : schema.columns()) {
      ColumnVector vector = reader.read(column);
      vector.truncate(vector.rowCount() - 1);
      vectors.add(vector);
    }
    try (SegmentWriter writer = new SegmentWriter(file, schema)) {
      writer.write(vectors);
      writer.finish();
    }
  }
}
