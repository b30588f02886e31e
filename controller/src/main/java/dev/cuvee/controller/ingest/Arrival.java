package dev.cuvee.controller.ingest;

import dev.cuvee.format.ingest.Origin;
import dev.cuvee.proto.SegmentRecord;

/** A segment whose file is stored and that no table has yet. Its name is only a proposal. */
record Arrival(SegmentRecord segment, Origin origin) {}
