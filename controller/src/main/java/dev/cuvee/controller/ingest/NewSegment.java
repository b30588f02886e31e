package dev.cuvee.controller.ingest;

import dev.cuvee.format.ingest.Origin;
import dev.cuvee.format.segment.SegmentSummary;
import java.nio.file.Path;

/** A segment in the scratch folder, which was built here or has passed its checks. */
record NewSegment(String name, Path path, SegmentSummary summary, Origin origin) {}
