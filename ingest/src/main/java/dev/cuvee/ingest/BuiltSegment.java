package dev.cuvee.ingest;

import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.ingest.rows.Omissions;
import java.nio.file.Path;

/** A finished segment file. It has no rows if its input had only a header. */
public record BuiltSegment(Path path, SegmentSummary summary, Origin origin, Omissions omissions) {}
