package dev.cuvee.format.schema;

/** A rollup groups by dimensions and date-time fields, and aggregates metrics. */
public enum FieldRole {
  DIMENSION,
  METRIC,
  DATE_TIME
}
