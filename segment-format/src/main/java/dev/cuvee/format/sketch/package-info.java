/** The sketches that a BYTES metric can hold, in Pinot's byte formats. */
package dev.cuvee.format.sketch;
