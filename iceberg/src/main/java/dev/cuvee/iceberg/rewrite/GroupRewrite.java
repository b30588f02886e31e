package dev.cuvee.iceberg.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.page.PageStyle;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.iceberg.leaves.LeafSchema;
import dev.cuvee.ingest.rows.LoadMemory;
import dev.cuvee.proto.LakeDeletes;
import dev.cuvee.proto.LakeGroup;
import dev.cuvee.proto.LakeInput;
import dev.cuvee.proto.LakeRewrite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Rewrites one group: applies its deletes, folds and sorts its rows if need be, and stores the new
 * files.
 */
final class GroupRewrite {
  private final LakeGroup group;
  private final TableShape table;
  private final Workplace place;
  private final LeafSchema schema;
  private final LakeRewrite.Builder result = LakeRewrite.newBuilder();
  private final List<PartWriter> writers = Collections.synchronizedList(new ArrayList<>());

  GroupRewrite(LakeGroup group, TableShape table, Workplace place) {
    this.group = group;
    this.table = table;
    this.place = place;
    // Rolled-up rows are new rows, and get new ids.
    schema = group.hasRollup() ? new LeafSchema(table.schema) : table.withLineage();
  }

  LakeRewrite run(StoredOutputs outputs) throws IOException {
    try {
      List<RowSource> rows =
          group.hasRollup() ? folded(new Rollup(group.getRollup(), schema)) : live(schema);
      SortKeys keys = new SortKeys(schema, table, group.getSplits());
      List<Part> parts =
          keys.isEmpty()
              ? write(rows, /* takesChecksum= */ true)
              : write(sorted(rows, keys), /* takesChecksum= */ false);
      return result
          .addAllOutputs(outputs.store(parts, schema, group.getRollup().getMark(), place))
          .build();
    } finally {
      for (PartWriter writer : writers) {
        for (Part part : writer.parts()) {
          part.writer.close();
        }
      }
    }
  }

  private List<RowSource> live(LeafSchema wanted) throws IOException {
    List<DataInput> inputs =
        place.inBulk(
            group.getInputsList(),
            entry ->
                new DataInput(
                    entry,
                    place.files().fetch(entry.getLocation(), entry.getBytes(), place.newPath()),
                    table));
    List<BitSet> deleted = DeletedRows.of(group, inputs, fetchDeletes(), place);
    result
        .addAllInputs(Lists.transform(group.getInputsList(), LakeInput::getLocation))
        .setDeletedRows(deleted.stream().mapToLong(BitSet::cardinality).sum());
    return Streams.zip(inputs.stream(), deleted.stream(), (input, gone) -> input.live(wanted, gone))
        .toList();
  }

  /** Many deletion vectors may share a file. */
  private List<Path> fetchDeletes() throws IOException {
    Map<String, LakeDeletes> distinct = new HashMap<>();
    group.getDeletesList().forEach(deletes -> distinct.put(deletes.getLocation(), deletes));
    Map<String, Path> copies =
        ImmutableMap.copyOf(
            place.inBulk(
                List.copyOf(distinct.values()),
                deletes ->
                    Map.entry(
                        deletes.getLocation(),
                        place
                            .files()
                            .fetch(deletes.getLocation(), deletes.getBytes(), place.newPath()))));
    return group.getDeletesList().stream()
        .map(deletes -> requireNonNull(copies.get(deletes.getLocation())))
        .toList();
  }

  private List<RowSource> folded(Rollup rollup) throws IOException {
    EnginePass.Result pass = rollup.run(live(rollup.inputSchema()), place);
    long written = 0;
    for (Path file : pass.files()) {
      written += SegmentReader.open(file).summary().rows();
    }
    result.setFoldedRows(pass.read().rows() - written);
    return pass.files().stream().map(rollup::restored).toList();
  }

  private List<RowSource> sorted(List<RowSource> rows, SortKeys keys) throws IOException {
    LeafSchema keyed = keys.schema();
    List<String> order =
        keys.fieldIds().stream().map(id -> keyed.leaf(id).column().name()).toList();
    MergeSpec spec =
        MergeSpec.concat(keyed.layout(PageStyle.OWN).schema(), null)
            .with(EnginePass.LAYOUT.withSortedBy(order));
    EnginePass.Result pass =
        new EnginePass(keyed, spec, place)
            .run(rows, schema.leaves().size(), (vectors, count) -> keys.fill(vectors));
    result.setChecksum(pass.read().sum());
    return pass.files().stream().<RowSource>map(file -> ScratchFile.of(file, schema)).toList();
  }

  private List<Part> write(List<RowSource> rows, boolean takesChecksum) throws IOException {
    List<PartWriter> lanes =
        place.onAllCores(
            Lanes.of(rows, place.threads()),
            lane ->
                LoadMemory.run(
                    "the table's files",
                    limits -> {
                      PartWriter writer =
                          new PartWriter(schema, table, group, place, takesChecksum);
                      writers.add(writer);
                      writer.write(lane, limits);
                      return writer;
                    }));
    List<Part> files = new ArrayList<>();
    for (PartWriter lane : lanes) {
      result.setChecksum(result.getChecksum() + lane.checksum().sum());
      for (Part part : lane.parts()) {
        if (files.isEmpty() || !files.get(files.size() - 1).absorbs(part, table.targetBytes())) {
          files.add(part);
        }
      }
    }
    for (Part file : files) {
      file.finish();
    }
    return files;
  }
}
