package dev.cuvee.controller.work.load;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.NewSegment;
import dev.cuvee.ingest.Origin;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;

/** Publishes a built segment as the routes do, for tests outside this package. */
public final class TestPublisher {
  private final Publisher publisher;

  public TestPublisher(Catalog catalog, DeepStore store, InstantSource clock) {
    publisher = new Publisher(catalog, store, clock);
  }

  /** Returns what became of the segment. {@code replaced} may be null. */
  public String publish(
      TableSnapshot table,
      String name,
      Path file,
      SegmentSummary summary,
      Origin origin,
      Interval replaced)
      throws IOException {
    NewSegment segment = new NewSegment(name, file, summary, origin);
    return publisher
        .publish(table, List.of(segment), replaced, null)
        .decisions()
        .get(0)
        .action()
        .name();
  }
}
