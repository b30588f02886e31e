package dev.cuvee.controller.upkeep.quarantine;

import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.merge.Recount;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How closely a stored file is compared with its record. Both checks read a page at a time. */
public enum FileCheck {
  /** The size, and every byte by its checksum. */
  BYTES,
  /** Every value too: the ledger and the time range are counted again. */
  VALUES;

  private static final long PAGES_BYTES = 8 << 20;
  private static final String MISSING = "its file is missing";

  static boolean isMissing(String problem) {
    return problem.equals(MISSING);
  }

  /**
   * What is wrong with the file, if anything.
   *
   * @throws IOException if the store gave no answer, which says nothing about the file
   */
  Optional<String> problem(DeepStore store, TableSnapshot table, SegmentRecord segment)
      throws IOException {
    try (SeekableByteChannel file = store.open(table.name(), segment.getFile())) {
      if (file.size() != segment.getBytes()) {
        return Optional.of(
            "its file has %d bytes instead of %d".formatted(file.size(), segment.getBytes()));
      }
      SegmentReader reader =
          SegmentReader.open(
              segment.getName(), segment.getBytes(), segment.getCrc(), SegmentBytes.seeking(file));
      if (this == BYTES) {
        reader.checkBytes();
        return Optional.empty();
      }
      return holdsWhatIsRecorded(reader, segment, table.config().segmentSchema().time())
          ? Optional.empty()
          : Optional.of("its rows do not give the totals or times that the catalog has");
    } catch (NoSuchFileException e) {
      return Optional.of(MISSING);
    } catch (CorruptSegmentException e) {
      return Optional.of(e.problem());
    }
  }

  /** The file may be older than the table's schema, so it is counted by its own columns. */
  private static boolean holdsWhatIsRecorded(
      SegmentReader reader, SegmentRecord segment, @Nullable TimeColumn time) throws IOException {
    SegmentSummary recorded = SegmentRecords.summary(segment);
    SegmentSchema schema =
        new SegmentSchema(
            reader.columns(),
            List.copyOf(recorded.ledger().metrics().keySet()),
            recorded.time() == null ? null : time,
            List.of());
    try (var unused =
        MemoryBudget.PROCESS.reserve(
            PAGES_BYTES + reader.largestDictionaryBytes(), "Checking " + segment.getName())) {
      return Recount.agrees(recorded, reader.recount(schema));
    }
  }
}
