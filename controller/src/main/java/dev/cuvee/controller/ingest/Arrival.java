package dev.cuvee.controller.ingest;

import dev.cuvee.format.ingest.Origin;
import dev.cuvee.proto.SegmentRecord;
import org.jspecify.annotations.Nullable;

/**
 * A segment whose file is stored and that no table has yet. Its name is only a proposal.
 *
 * @param optedOut whether it is to stay unmerged; null for as it was, if it was loaded before
 */
record Arrival(SegmentRecord segment, Origin origin, @Nullable Boolean optedOut) {}
