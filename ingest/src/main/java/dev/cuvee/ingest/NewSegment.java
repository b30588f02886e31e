package dev.cuvee.ingest;

import dev.cuvee.format.segment.SegmentSummary;
import java.nio.file.Path;

/** A segment in the scratch folder, which was built here or has passed its checks. */
public record NewSegment(String name, Path path, SegmentSummary summary, Origin origin) {}
