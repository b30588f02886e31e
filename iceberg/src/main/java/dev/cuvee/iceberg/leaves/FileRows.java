package dev.cuvee.iceberg.leaves;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.ingest.parquet.LeafReader;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** The rows of one Parquet file, as a schema wants them. */
public final class FileRows implements Closeable {
  /** Is told of each batch, which is the vectors' last rows. It may empty them, or drop rows. */
  public interface BatchSink {
    /** {@code position} is that of the batch's first row among those that are read. */
    void accept(int rows, long position) throws IOException;
  }

  private final LeafReader reader;

  public FileRows(InputFile file, LoadLimits limits) throws IOException {
    reader = new LeafReader(file, limits);
  }

  public List<RowGroup> rowGroups() {
    return reader.rowGroups();
  }

  /**
   * Adds the rows of these groups to the first of the vectors, one for each of the schema's leaves.
   * Returns their count.
   *
   * @param constants by field id, the values of the file's identity partitions
   * @throws UnsupportedException if the file cannot be read as the schema
   */
  public long read(
      List<RowGroup> groups,
      LeafSchema schema,
      @Nullable NameMapping names,
      Map<Integer, ?> constants,
      List<ColumnVector> vectors,
      BatchSink sink)
      throws IOException {
    List<LeafRoute> routes = RouteFinder.find(schema, reader.columns(), names, constants);
    List<ParquetField> leaves = new ArrayList<>();
    List<ColumnVector> filled = new ArrayList<>();
    List<IntConsumer> moves = new ArrayList<>();
    for (int at = 0; at < routes.size(); at++) {
      LeafRoute route = routes.get(at);
      ColumnVector target = vectors.get(at);
      ColumnVector stored = route.isDirect() ? target : route.newSourceVector();
      if (route.source != null) {
        leaves.add(route.source);
        filled.add(stored);
      }
      if (stored != target) {
        moves.add(rows -> route.move(stored, rows, target));
      }
    }
    AtomicLong position = new AtomicLong();
    reader.read(
        groups,
        leaves,
        filled,
        rows -> {
          moves.forEach(move -> move.accept(rows));
          sink.accept(rows, position.getAndAdd(rows));
        });
    return position.get();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
