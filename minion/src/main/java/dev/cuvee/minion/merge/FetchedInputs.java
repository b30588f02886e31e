package dev.cuvee.minion.merge;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cuvee.engine.InputOpener;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.Workers;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A subtask's input files, laid end to end in one sparse scratch file. Footers come first; then the
 * chunks that the merge reads arrive in the background, and a read waits only for its own bytes.
 */
final class FetchedInputs implements AutoCloseable {
  /** A file up to this size comes whole, in the first call. */
  private static final long SMALL_FILE_BYTES = 256 << 10;

  /** Enough for the footer of most files. A longer one takes another call. */
  private static final long TAIL_BYTES = 16 << 10;

  /** After a worker has waited this long for its bytes, the pool adds a thread in its place. */
  private static final long STALL_NANOS = MILLISECONDS.toNanos(100);

  /** An input, and where its first byte lies in the scratch file. */
  private record Input(SegmentRecord segment, long base) {}

  /** Bytes of an input, by their place in the scratch file. */
  private record ByteRange(Input input, Range<Long> span) {}

  private final TaskContext context;
  private final FileChannel scratch;
  private final List<Input> inputs = new ArrayList<>();
  private final RangeSet<Long> requested = TreeRangeSet.create();
  private final RangeSet<Long> arrived = TreeRangeSet.create();
  private long arrivedBytes;
  private @Nullable Throwable failure;
  private @Nullable Thread fetcher;

  FetchedInputs(TaskContext context) throws IOException {
    this.context = context;
    this.scratch =
        FileChannel.open(
            context.scratchDir().resolve("inputs"), CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
    long base = 0;
    for (SegmentRecord segment : context.inputs()) {
      inputs.add(new Input(segment, base));
      base += segment.getBytes();
    }
  }

  /** Reads the footers, and starts to fetch the columns that are wanted. */
  List<SegmentReader> open(InputOpener opener, Predicate<String> wanted) throws IOException {
    boolean joins = opener.mustJoin(inputs.size());
    fetchTails(joins ? Long.MAX_VALUE : SMALL_FILE_BYTES);
    List<SegmentReader> readers = opener.open(inputs, this::openFooter);
    prefetch(readers, position -> !joins, wanted);
    return readers;
  }

  /** A chunk that is not prefetched is fetched when it is read. */
  List<SegmentReader> openFooters() throws IOException {
    fetchTails(SMALL_FILE_BYTES);
    try (Jobs jobs = new Jobs(context)) {
      return jobs.mapSmall(inputs, this::openFooter);
    }
  }

  private void fetchTails(long wholeUpToBytes) throws IOException {
    List<ByteRange> tails = new ArrayList<>();
    for (Input input : inputs) {
      long size = input.segment.getBytes();
      long length = size <= wholeUpToBytes ? size : TAIL_BYTES;
      tails.addAll(request(input, size - length, length));
    }
    fetch(tails, true);
  }

  /** Starts to fetch the wanted columns of the inputs at the chosen positions. Call it once. */
  void prefetch(List<SegmentReader> readers, IntPredicate chosen, Predicate<String> wanted) {
    List<ByteRange> chunks = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      if (chosen.test(i)) {
        requestChunks(inputs.get(i), readers.get(i), wanted, chunks);
      }
    }
    if (!chunks.isEmpty()) {
      fetcher = new Thread(() -> fetchInBackground(chunks), "fetch");
      fetcher.start();
    }
  }

  /** Makes an exact copy of each input an output. */
  void copyToOutputs() throws IOException {
    for (Input input : inputs) {
      long size = input.segment.getBytes();
      await(input, 0, size);
      // The copy gets a checksum of its own, which must not cover damage in an unread column.
      openFooter(input).checkBytes();
      Path copy = context.scratchDir().resolve("copy-" + input.base + ".parquet");
      try (FileChannel out = FileChannel.open(copy, CREATE_NEW, WRITE)) {
        for (long done = 0; done < size; ) {
          done += scratch.transferTo(input.base + done, size - done, out);
        }
      }
      context.addOutput(copy);
    }
  }

  private SegmentReader openFooter(Input input) throws IOException {
    SegmentBytes file = SegmentBytes.of(scratch);
    return SegmentReader.open(
        input.segment.getName(),
        input.segment.getBytes(),
        input.segment.getCrc(),
        (position, target, length) -> {
          await(input, position, length);
          file.read(input.base + position, target, length);
        });
  }

  private void requestChunks(
      Input input, SegmentReader reader, Predicate<String> wanted, List<ByteRange> ranges) {
    if (input.segment.getBytes() <= SMALL_FILE_BYTES) {
      return;
    }
    RangeSet<Long> chunks = TreeRangeSet.create();
    for (StoredRowGroup group : reader.rowGroups()) {
      for (Column column : reader.columns()) {
        StoredChunk chunk = group.chunk(column.name());
        if (chunk != null && wanted.test(column.name())) {
          chunks.add(Range.closedOpen(chunk.offset(), chunk.offset() + chunk.info().storedBytes()));
        }
      }
    }
    for (Range<Long> span : chunks.asRanges()) {
      ranges.addAll(
          request(input, span.lowerEndpoint(), span.upperEndpoint() - span.lowerEndpoint()));
    }
  }

  /** Marks the bytes as requested. Returns those that were not, which the caller must now fetch. */
  private synchronized List<ByteRange> request(Input input, long position, long length) {
    Range<Long> span = Range.closedOpen(input.base + position, input.base + position + length);
    List<ByteRange> missing =
        requested.complement().subRangeSet(span).asRanges().stream()
            .map(gap -> new ByteRange(input, gap))
            .toList();
    requested.add(span);
    return missing;
  }

  private void fetchInBackground(List<ByteRange> ranges) {
    try {
      fetch(ranges, false);
    } catch (IOException | RuntimeException | Error e) {
      failed(e);
    }
  }

  private void fetch(List<ByteRange> ranges, boolean reportProgress) throws IOException {
    if (ranges.isEmpty()) {
      return;
    }
    context.fetch(
        ranges.stream().map(FetchedInputs::toFileRange).toList(),
        (range, offsetInRange, bytes) -> {
          long start = ranges.get(range).span.lowerEndpoint() + offsetInRange;
          long end = start + bytes.remaining();
          while (bytes.hasRemaining()) {
            scratch.write(bytes, end - bytes.remaining());
          }
          long total = arrived(start, end);
          if (reportProgress) {
            context.progress("fetching", 0, total);
          }
        });
  }

  private static FileRange toFileRange(ByteRange part) {
    return FileRange.newBuilder()
        .setFile(part.input.segment.getFile())
        .setOffset(part.span.lowerEndpoint() - part.input.base)
        .setLength(part.span.upperEndpoint() - part.span.lowerEndpoint())
        .build();
  }

  private synchronized long arrived(long start, long end) {
    arrived.add(Range.closedOpen(start, end));
    arrivedBytes += end - start;
    notifyAll();
    return arrivedBytes;
  }

  private synchronized void failed(Throwable cause) {
    failure = cause;
    notifyAll();
  }

  private void await(Input input, long position, long length) throws IOException {
    if (input.segment.getBytes() <= SMALL_FILE_BYTES) {
      return;
    }
    List<ByteRange> missing = request(input, position, length);
    Range<Long> span = Range.closedOpen(input.base + position, input.base + position + length);
    if (!missing.isEmpty() || !arrivesWithin(span, STALL_NANOS)) {
      Workers.withStandIn(
          () -> {
            fetch(missing, false);
            arrivesWithin(span, Long.MAX_VALUE);
          });
    }
  }

  private synchronized boolean arrivesWithin(Range<Long> span, long nanos) throws IOException {
    long start = System.nanoTime();
    while (!arrived.encloses(span)) {
      if (failure != null) {
        throw new IOException(failure.getMessage(), failure);
      }
      long left = nanos - (System.nanoTime() - start);
      if (left <= 0) {
        return false;
      }
      try {
        NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("The fetch was interrupted");
      }
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    if (fetcher != null) {
      fetcher.interrupt();
      Uninterruptibles.joinUninterruptibly(fetcher);
    }
    scratch.close();
  }
}
