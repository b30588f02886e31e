package dev.cuvee.controller.tasktype;

/**
 * A stretch of one level's buckets that a plan passes over for one reason.
 *
 * @param endMs exclusive
 * @param buckets how many of them hold segments
 * @param reason a name that programs can rely on, such as {@code NOT_DUE}
 */
public record Waiting(
    String level, long startMs, long endMs, int buckets, String reason, String explanation) {}
