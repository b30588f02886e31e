package dev.cuvee.controller.work.load;

import com.google.common.collect.Streams;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.NewSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.SegmentInspector;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.rows.FileWorkers;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.Omissions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Loads the files of one REST request, all or none. Requests share the cores. */
public final class UploadLoader {
  /** The catalog's records about one request's segments are in memory until it is published. */
  private static final Limit RECORD_BYTES = LoadLimits.LARGEST.jobRecordBytes();

  private static final int RECORD_BYTES_PER_METRIC = 200;

  private final Publisher publisher;
  private final FileWorkers workers = new FileWorkers();

  public UploadLoader(Publisher publisher) {
    this.publisher = publisher;
  }

  /** Builds a segment beside each of a user's files, and publishes those that have rows. */
  public LoadReport loadFiles(
      TableSnapshot table,
      List<InputFile> files,
      SegmentBuilder builder,
      SegmentNames names,
      @Nullable Boolean optedOut)
      throws IOException, InterruptedException {
    names.checkCanName(files.size());
    AtomicLong recordBytes = new AtomicLong();
    List<BuiltSegment> built =
        workers.map(
            files,
            file -> {
              String uri = names.originUri(Origin.uriOfUpload(file.name()));
              BuiltSegment segment = builder.build(file, uri, Path.of(file.path() + ".segment"));
              countRecord(segment.origin(), segment.summary(), recordBytes);
              return segment;
            });
    List<NewSegment> segments = new ArrayList<>();
    List<Omissions> omissions = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      BuiltSegment segment = built.get(i);
      if (segment.summary().rows() > 0) {
        String name =
            names.name(
                files.get(i).name().replaceFirst("(?s).*/", ""), segment.summary().time(), null);
        segments.add(new NewSegment(name, segment.path(), segment.summary(), segment.origin()));
        omissions.add(segment.omissions());
      }
    }
    List<LoadDecision> decisions = publisher.publish(table, segments, null, optedOut).decisions();
    return LoadReport.ofFiles(
        table.nameWithType(),
        Streams.zip(decisions.stream(), omissions.stream(), LoadReport.Segment::of).toList());
  }

  /**
   * Checks and publishes segments that were built elsewhere. With an interval, they replace all of
   * its rows.
   */
  public LoadReport loadSegments(
      TableSnapshot table,
      List<InputFile> files,
      @Nullable Interval range,
      @Nullable Boolean optedOut)
      throws IOException, InterruptedException {
    SegmentInspector inspector = new SegmentInspector(table.config());
    AtomicLong recordBytes = new AtomicLong();
    List<NewSegment> segments =
        workers.map(
            files,
            file -> {
              NewSegment segment = inspector.inspect(file);
              countRecord(segment.origin(), segment.summary(), recordBytes);
              return segment;
            });
    Publisher.Result result = publisher.publish(table, segments, range, optedOut);
    List<LoadReport.Segment> reported = LoadReport.Segment.ofEach(result.decisions());
    return range == null
        ? new LoadReport(LoadReport.counts(table.nameWithType(), reported, 0), reported)
        : LoadReport.ofSwap(table.nameWithType(), range, result.swappedOut(), reported);
  }

  private static void countRecord(Origin origin, SegmentSummary summary, AtomicLong total) {
    long metrics = summary.ledger().metrics().size();
    if (total.addAndGet(origin.uri().length() + metrics * RECORD_BYTES_PER_METRIC)
        > RECORD_BYTES.max()) {
      throw RECORD_BYTES.exceeded().refusalOf("Send fewer files at a time");
    }
  }
}
