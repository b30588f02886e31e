/**
 * A table's ingestion transforms and filter, parsed once and evaluated row by row. Start at {@link
 * dev.cuvee.format.transform.Transforms}.
 */
package dev.cuvee.format.transform;
