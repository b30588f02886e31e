package dev.cuvee.broker.sql;

/** What one query may take: memory, disk for what does not fit in it, and its answer's size. */
public record QueryLimits(long memoryBytes, long spillBytes, long responseBytes) {}
