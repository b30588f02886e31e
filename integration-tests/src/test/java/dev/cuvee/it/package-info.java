/** Drives real processes through {@code bin/cuvee} and REST, as a user does. */
package dev.cuvee.it;
