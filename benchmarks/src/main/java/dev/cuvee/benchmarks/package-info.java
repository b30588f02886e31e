/**
 * The benchmark command: its options, its course and its report. The work is declared in {@code
 * workload.Workloads}.
 */
package dev.cuvee.benchmarks;
