package dev.cuvee.controller.state.segments;

import dev.cuvee.format.Json;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.UploadedFile;
import java.time.Instant;
import java.util.List;

/** Turns a stored file and its footer into a catalog record, and back. */
public final class SegmentRecords {
  private SegmentRecords() {}

  /** The caller adds where the segment came from: its loaded file or its merge mark. */
  public static SegmentRecord.Builder describe(
      String segmentName, StoredFile file, SegmentSummary summary, Instant created) {
    SegmentRecord.Builder record =
        SegmentRecord.newBuilder()
            .setName(segmentName)
            .setFile(file.name())
            .setBytes(file.bytes())
            .setCrc(file.crc())
            .setRows(summary.rows())
            .setRolledUp(summary.folding().rolledUp())
            .setAltered(!summary.folding().equals(Folding.NONE))
            .setUnrecordedJson("")
            .setSummaryJson(Json.write(summary))
            .putAllPartitions(summary.partitions())
            .setCreationMs(created.toEpochMilli());
    TimeRange time = summary.time();
    if (time != null) {
      record.setStartMs(time.startMs()).setEndMs(time.endMs()).setExpiryBasisMs(time.endMs());
    }
    return record;
  }

  /**
   * The rest of a record: what the footer has beside the summary. Merge it into the description.
   */
  public static SegmentRecord layoutOf(SegmentReader footer, TableConfig table) {
    SegmentRecord.Builder layout =
        SegmentRecord.newBuilder().putAllBounds(SegmentBounds.of(footer, table));
    if (footer.hasFormatOf(table.segmentSchema())) {
      layout
          .setFormat(SegmentWriter.FORMAT)
          .setColumnTypes(ColumnTypes.of(footer.columns(), table.schema()));
    }
    return layout.build();
  }

  public static UploadedFile uploaded(StoredFile file) {
    return UploadedFile.newBuilder()
        .setFile(file.name())
        .setBytes(file.bytes())
        .setCrc(file.crc())
        .build();
  }

  public static List<Ledger> ledgers(List<SegmentRecord> segments) {
    return segments.stream().map(segment -> summary(segment).ledger()).toList();
  }

  public static SegmentSummary summary(SegmentRecord record) {
    return Json.read(record.getSummaryJson(), SegmentSummary.class);
  }
}
