/** Cuts a stream of rows into row groups and segments, and encodes them on all cores. */
package dev.cuvee.engine.output;
