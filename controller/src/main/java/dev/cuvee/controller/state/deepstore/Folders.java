package dev.cuvee.controller.state.deepstore;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** Creates and syncs folders, so that their entries survive a power cut. */
public final class Folders {
  private static final boolean CAN_SYNC = File.separatorChar == '/';

  private Folders() {}

  /** Synchronized, so that nobody relies on a new folder before it is durable. */
  public static synchronized void createDurably(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Path parent = requireNonNull(folder.getParent());
      createDurably(parent);
      Files.createDirectories(folder);
      sync(parent);
    }
  }

  /** Moves a file, if it exists, from one folder to another. */
  static void moveDurably(String file, Path from, Path to) throws IOException {
    Path source = from.resolve(FileNames.checked(file));
    if (Files.exists(source)) {
      createDurably(to);
      Files.move(source, to.resolve(file), StandardCopyOption.REPLACE_EXISTING);
      sync(to);
    }
  }

  public static void sync(Path folder) throws IOException {
    if (CAN_SYNC) {
      try (FileChannel channel = FileChannel.open(folder)) {
        channel.force(true);
      }
    }
  }

  /** In order of name. A missing folder has none. */
  static List<Path> children(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> children = Files.list(folder)) {
      return children.sorted().toList();
    }
  }
}
