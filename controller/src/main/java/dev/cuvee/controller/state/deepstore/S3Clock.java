package dev.cuvee.controller.state.deepstore;

import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;

/** S3's time: the Date of its last reply plus the time elapsed, whatever the local clock says. */
final class S3Clock implements InstantSource, ExecutionInterceptor {
  private record Reading(Instant time, long nanos) {}

  private volatile Reading last = new Reading(Instant.now(), System.nanoTime());

  @Override
  public Instant instant() {
    Reading reading = last;
    return reading.time().plusNanos(System.nanoTime() - reading.nanos());
  }

  @Override
  public void afterTransmission(Context.AfterTransmission call, ExecutionAttributes attributes) {
    String date = call.httpResponse().firstMatchingHeader("Date").orElse("");
    try {
      last =
          new Reading(
              DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from), System.nanoTime());
    } catch (DateTimeParseException absentOrOdd) {
      // The earlier reading holds.
    }
  }
}
