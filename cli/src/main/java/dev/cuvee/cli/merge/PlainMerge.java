package dev.cuvee.cli.merge;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.cli.output.Output;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.segment.ForeignLayout;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.ingest.parquet.ForeignFiles;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A {@code cuvee merge} without a table: Parquet files of one schema, joined as they are. */
record PlainMerge(List<String> sortBy, Output output) {
  void run(List<Path> files, Path folder) throws IOException, InterruptedException {
    List<InputFile> inputs = files.stream().map(InputFile::of).toList();
    for (InputFile input : inputs) {
      if (!input.partition().equals(inputs.get(0).partition())) {
        throw input.refusal(
            "its key=value folders are not those of %s, and the merged files would lose them; merge each folder by itself"
                .formatted(files.get(0)));
      }
    }
    ForeignLayout layout = ForeignFiles.sharedLayout(inputs);
    MergeSpec spec =
        MergeSpec.concat(layout.schema(), null)
            .with(
                OutputLayout.ONE_SEGMENT
                    .withMaxRows(OutputLayout.DEFAULT_ROWS)
                    .withSortedBy(checkedOrder(layout)));
    try (MergeOutput out = new MergeOutput(folder, output)) {
      AtomicLong rows = new AtomicLong();
      List<Path> copies =
          out.read(
              files,
              file -> {
                Path copy = out.scratch.newPath();
                rows.addAndGet(ForeignFiles.copy(InputFile.of(file), layout, copy).rows());
                return copy;
              });
      ObjectNode result = JsonNodeFactory.instance.objectNode().put("inputRows", rows.get());
      out.publish(
          out.merge(copies, List.of(spec)),
          (place, summary) -> "part-%05d".formatted(place),
          result);
    }
  }

  private List<String> checkedOrder(ForeignLayout layout) {
    List<String> sortable =
        layout.columns().stream()
            .filter(column -> !column.multiValue() && layout.hasBounds(column))
            .map(Column::name)
            .toList();
    for (String name : sortBy) {
      if (!sortable.contains(name)) {
        throw new InvalidInputException(
            "--sort-by: %s is not one of the columns that can order these files: %s"
                .formatted(Excerpts.of(name), Excerpts.of(sortable)));
      }
    }
    return sortBy;
  }
}
