/**
 * Turns a segment's file and footer into its catalog record, and reads that record back. It does no
 * I/O, so planners can use it.
 */
package dev.cuvee.controller.state.segments;
