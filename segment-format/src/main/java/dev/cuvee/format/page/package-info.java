/** Turns a column vector into Parquet pages and back. It reads only what it writes. */
package dev.cuvee.format.page;
