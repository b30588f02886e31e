/** How large a row may be in this heap, so that a small file or formula cannot fill it. */
package dev.cuvee.format.limits;
