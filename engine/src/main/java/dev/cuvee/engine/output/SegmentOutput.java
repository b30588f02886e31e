package dev.cuvee.engine.output;

import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.work.Budget;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.engine.work.Pool;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.ChunkEncoder;
import dev.cuvee.format.segment.EncodedChunk;
import dev.cuvee.format.segment.HelperValues.RowReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Takes a merge's rows in order and makes its segments. The caller's thread gathers slices into row
 * groups and writes the files, while the workers encode, one column of one row group each.
 */
public final class SegmentOutput implements OutputSink, AutoCloseable {
  /**
   * A stored row group of full pages is copied as it is. Joining such groups makes a file about 3%
   * smaller, for three times the work.
   */
  private static final int FEWEST_KEPT_ROWS = ChunkEncoder.PAGE_ROWS;

  private final SegmentSchema schema;
  private final long rowGroupBytes;
  private final long maxRowsPerSegment;
  private final boolean maySplice;
  private final MergeContext context;
  private final Budget budget;
  private final Jobs jobs;
  private final Pool<ColumnVector> vectors;

  /** Byte strings take longest, so they start first and the others fill the gaps. */
  private final List<Column> slowestFirst;

  private final Deque<RowGroup> unwritten = new ArrayDeque<>();
  private RowGroup gathering = new RowGroup();
  private Map<String, String> properties = Map.of();
  private long segmentRows;
  private long unwrittenBytes;
  private long writtenRows;
  private long writtenBytes;
  private int segmentCount;
  private @Nullable SegmentWriter writer;

  private static final class RowGroup {
    final List<Slice> slices = new ArrayList<>();
    final Map<Column, Future<EncodedChunk>> chunks = new HashMap<>();
    long rows;
    long bytes;
    boolean endsSegment;
    Map<String, String> properties = Map.of();
  }

  public SegmentOutput(
      MergeInput input,
      long maxRowsPerSegment,
      boolean maySplice,
      MergeContext context,
      Jobs jobs) {
    this.schema = input.outputSchema();
    this.maxRowsPerSegment = maxRowsPerSegment;
    this.maySplice = maySplice;
    this.context = context;
    this.budget = Budget.of(context);
    LongSummaryStatistics columnBytes =
        schema.columns().stream()
            .mapToLong(column -> input.extent(column).bytes())
            .summaryStatistics();
    double chunksInGroup = (double) columnBytes.getSum() / (double) columnBytes.getMax();
    this.rowGroupBytes =
        Math.min(budget.rowGroupBytes(), (long) (budget.chunkBytes() * chunksInGroup));
    this.jobs = jobs;
    this.vectors =
        new Pool<>(() -> new ColumnVector(schema.columns().get(0)), this::isWorthKeeping);
    this.slowestFirst =
        schema.columns().stream()
            .sorted(Comparator.comparing(column -> !column.type().isByteString()))
            .toList();
  }

  private boolean isWorthKeeping(ColumnVector scratch) {
    long bytes =
        scratch.clear().strings().retainedBytes() + (long) Long.BYTES * scratch.values().length;
    return bytes <= budget.batchBytes() / 2;
  }

  @Override
  public void startCell(Map<String, String> cellProperties) throws IOException {
    endSegment();
    properties = cellProperties;
  }

  @Override
  public void add(Slice slice) throws IOException {
    for (int from = 0; from < slice.rows(); ) {
      int count = (int) Math.min(slice.rows() - from, maxRowsPerSegment - segmentRows);
      gather(count == slice.rows() ? slice : slice.subSlice(from, from + count));
      from += count;
      if (segmentRows == maxRowsPerSegment) {
        endSegment();
      }
    }
  }

  private void gather(Slice slice) throws IOException {
    // A group may run a quarter over, so that a slice never has to be cut for it.
    long bytes = slice.decodedBytes();
    boolean full = fullness(0, 0) >= 1 || fullness(slice.rows(), bytes) > 1.25;
    if (gathering.rows > 0
        && (full || (gathering.rows >= FEWEST_KEPT_ROWS && canStayWhole(slice)))) {
      encodeGathered();
    }
    gathering.slices.add(slice);
    gathering.rows += slice.rows();
    gathering.bytes += bytes;
    segmentRows += slice.rows();
  }

  private boolean canStayWhole(Slice slice) {
    return maySplice
        && slice.rows() >= FEWEST_KEPT_ROWS
        && schema.columns().stream().anyMatch(column -> slice.stored(column) != null);
  }

  private double fullness(long moreRows, long moreBytes) {
    return Math.max(
        (double) (gathering.rows + moreRows) / SegmentWriter.ROW_GROUP_ROWS,
        (double) (gathering.bytes + moreBytes) / rowGroupBytes);
  }

  private void endSegment() throws IOException {
    if (segmentRows > 0) {
      segmentRows = 0;
      gathering.endsSegment = true;
      gathering.properties = properties;
      encodeGathered();
    }
  }

  private void encodeGathered() throws IOException {
    RowGroup group = gathering;
    gathering = new RowGroup();
    for (Column column : slowestFirst) {
      ChunkAssembler assembler = new ChunkAssembler(schema, column, group.slices, maySplice);
      group.chunks.put(column, jobs.submit(() -> vectors.use(assembler::assemble)));
    }
    // The newest group keeps the workers busy while older ones are written.
    while (unwrittenBytes > 0
        && (unwrittenBytes + group.bytes > budget.unwrittenBytes()
            || unwritten.size() > budget.threads())) {
      writeOldest();
    }
    unwritten.add(group);
    unwrittenBytes += group.bytes;
  }

  private void writeOldest() throws IOException {
    RowGroup group = unwritten.remove();
    List<EncodedChunk> chunks = chunksOf(group);
    Path file = context.scratchDir().resolve("output-" + segmentCount + ".parquet");
    if (writer == null) {
      writer = new SegmentWriter(file, schema);
    }
    writtenBytes += writer.writeEncoded(chunks);
    writtenRows += group.rows;
    unwrittenBytes -= group.bytes;
    context.progress("writing", writtenRows, writtenBytes);
    if (group.endsSegment) {
      writer.finish(group.properties);
      writer = null;
      segmentCount++;
      context.addOutput(file);
    }
  }

  private List<EncodedChunk> chunksOf(RowGroup group) throws IOException {
    Map<String, EncodedChunk> chunks = new LinkedHashMap<>();
    for (Column column : schema.columns()) {
      chunks.put(column.name(), Jobs.await(Objects.requireNonNull(group.chunks.get(column))));
    }
    RowReader reader = ChunkAssembler.readerOf(schema, group.slices);
    for (Map.Entry<String, EncodedChunk> chunk : chunks.entrySet()) {
      if (chunk.getValue().isEmptyHelper()) {
        chunk.setValue(chunk.getValue().withImpliedTotals(chunks::get, reader));
      }
    }
    return List.copyOf(chunks.values());
  }

  /** Writes all that is left. */
  public void finish() throws IOException {
    endSegment();
    while (!unwritten.isEmpty()) {
      writeOldest();
    }
  }

  /** Deletes the segment being written, if the merge has failed. */
  @Override
  public void close() throws IOException {
    if (writer != null) {
      writer.close();
    }
  }
}
