package dev.cuvee.format.ingest;

import dev.cuvee.format.ingest.rows.Omissions;
import dev.cuvee.format.segment.SegmentSummary;
import java.nio.file.Path;

/** A finished segment file. It has no rows if its input had only a header. */
public record BuiltSegment(Path path, SegmentSummary summary, Origin origin, Omissions omissions) {}
