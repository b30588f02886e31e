/** Reads segments of any age as the columns that a merge works on. */
package dev.cuvee.engine.input;
