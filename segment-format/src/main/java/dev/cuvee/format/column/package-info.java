/** Values in memory: one column of many rows, in primitive arrays. */
package dev.cuvee.format.column;
