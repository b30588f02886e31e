package dev.cuvee.cli.job;

import dev.cuvee.format.InvalidInputException;
import java.util.Locale;

/** Which halves of the work a job does. Pinot's three kinds of push all send the same bytes. */
record JobType(boolean builds, boolean pushes) {
  static JobType parse(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    if (!lower.matches("segment(creation|(creationand)?(tar|uri|metadata)push)")) {
      throw new InvalidInputException(
          "jobType is '%s'; use SegmentCreationAndTarPush, SegmentCreation or SegmentTarPush"
              .formatted(name));
    }
    return new JobType(lower.contains("creation"), lower.endsWith("push"));
  }
}
