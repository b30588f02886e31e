/** A table's fields, as the user declares them. */
package dev.cuvee.format.schema;
