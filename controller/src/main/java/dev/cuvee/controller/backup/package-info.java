/** Saves the catalog to a file, and rebuilds it from that file and the deep store. */
package dev.cuvee.controller.backup;
