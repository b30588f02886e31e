/** Runs Pinot's segment processor as a library, with no Pinot server, minion or controller. */
package dev.cuvee.benchmarks.pinot;
