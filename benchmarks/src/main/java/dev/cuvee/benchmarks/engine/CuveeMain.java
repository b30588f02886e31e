package dev.cuvee.benchmarks.engine;

import dev.cuvee.format.ingest.FileWork;
import dev.cuvee.format.ingest.InputFormat;
import dev.cuvee.format.ingest.Origin;
import dev.cuvee.format.ingest.SegmentBuilder;
import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.minion.engine.MergeEngine;
import dev.cuvee.minion.merge.LocalMerge;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Does a {@link Job} with Cuvée's own code. Its second argument says whether it may splice. */
public final class CuveeMain {
  private CuveeMain() {}

  public static void main(String[] args) throws Exception {
    Job job = Job.read(args[0]);
    TableConfig table = job.config();
    List<Path> inputs = job.inputFiles();
    if (job.ingests()) {
      Job.serve(folder -> ingest(table, inputs, folder));
      return;
    }
    MergeSpec spec = table.mergeRollup().orElseThrow().levels().get(0).spec();
    MergeEngine engine = new MergeEngine(Boolean.parseBoolean(args[1]));
    Runtime runtime = Runtime.getRuntime();
    try (var merge =
        new LocalMerge(engine, runtime.maxMemory() / 2, runtime.availableProcessors())) {
      Job.serve(folder -> merge.merge(spec, inputs, folder));
    }
  }

  private static void ingest(TableConfig table, List<Path> files, Path folder) throws Exception {
    SegmentBuilder builder = new SegmentBuilder(table, InputFormat.AUTO, Map.of());
    new FileWork()
        .map(
            files,
            file ->
                builder.build(
                    InputFile.of(file), Origin.uriOfFile(file), Job.segmentOf(file, folder)));
  }
}
