/** Reads delimited text: finds the header and the separator, and hands each cell to its column. */
package dev.cuvee.ingest.csv;
