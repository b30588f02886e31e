package dev.cuvee.benchmarks.engine;

import dev.cuvee.engine.LocalMerge;
import dev.cuvee.engine.MergeEngine;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.InputFormat;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.rows.FileWorkers;
import dev.cuvee.ingest.rows.InputFile;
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
    new FileWorkers()
        .map(
            files,
            file ->
                builder.build(
                    InputFile.of(file), Origin.uriOfFile(file), Job.segmentOf(file, folder)));
  }
}
