package dev.cuvee.controller.state.deepstore;

/** Marks a file's name with the attempt that wrote it, so that a sweep can tell whose it is. */
public final class FileTags {
  /** With a tag, this stays within what {@link FileNames#unique} keeps of a name. */
  private static final int MAX_NAME_LENGTH = 150;

  private FileTags() {}

  /** The name to store a segment under. It is short enough for the file's name to keep the tag. */
  public static String tagged(String segmentName, String tag) {

    return segmentName.substring(0, Math.min(segmentName.length(), MAX_NAME_LENGTH)) + "." + tag;
  }

  public static boolean hasTag(String file, String tag) {
    return file.contains("." + tag + ".");
  }
}
