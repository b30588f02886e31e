/** The REST calls that list, download, delete and replace a table's segments. */
package dev.cuvee.controller.api.segments;
