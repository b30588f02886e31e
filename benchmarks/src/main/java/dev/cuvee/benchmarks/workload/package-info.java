/** What is timed: a data set, a table config, and the SQL that gives the same rows. */
package dev.cuvee.benchmarks.workload;
