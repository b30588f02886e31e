package dev.cuvee.ingest;

import dev.cuvee.format.segment.SegmentSummary;
import java.nio.file.Path;

/** A local segment file that is ready to be published, with the name that it proposes. */
public record NewSegment(String name, Path path, SegmentSummary summary, Origin origin) {}
