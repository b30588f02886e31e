/** Pinot's partition functions, bit for bit. */
package dev.cuvee.format.partition;
