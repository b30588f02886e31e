/** Builds segments from the files in a folder, for SegmentGenerationAndPushTask. */
package dev.cuvee.minion.load;
