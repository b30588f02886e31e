/** Druid's row filters, checked against a table's columns and evaluated on whole vectors. */
package dev.cuvee.format.filter;
