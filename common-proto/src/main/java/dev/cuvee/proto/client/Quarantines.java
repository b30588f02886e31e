package dev.cuvee.proto.client;

import dev.cuvee.proto.DamageGrpc;
import dev.cuvee.proto.InspectReply;
import dev.cuvee.proto.InspectRequest;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;
import java.util.Optional;

/** What minions, brokers and the controller share about quarantine. */
public final class Quarantines {
  private Quarantines() {}

  /** Has the controller read files that the caller could not. Returns one that is quarantined. */
  public static Optional<SegmentRecord> inspect(
      ControllerLink link, String table, List<SegmentRecord> suspects) {
    InspectReply reply =
        DamageGrpc.newBlockingStub(link.control())
            .inspect(
                InspectRequest.newBuilder()
                    .setTable(table)
                    .addAllFiles(suspects.stream().map(SegmentRecord::getFile).toList())
                    .build());
    return reply.hasQuarantined() ? Optional.of(reply.getQuarantined()) : Optional.empty();
  }

  /** Names a quarantined segment, the reason and the ways out. */
  public static String explain(String table, SegmentRecord segment) {
    return ("Segment %1$s is quarantined: %2$s. Put a good copy back and run 'cuvee quarantine %3$s"
            + " --retry', or give up its rows with 'cuvee quarantine %3$s --drop %1$s'")
        .formatted(segment.getName(), segment.getQuarantine().getReason(), table);
  }
}
