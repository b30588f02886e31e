package dev.cuvee.minion.load;

import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.job.LakeTables;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A folder on this machine. A file's version is its size and its modification time. */
record LocalFolder(Path root, PathMatcher selection, AllowedFolders allowed)
    implements InputFolder {

  @Override
  public List<ListedFile> list() throws IOException {
    var unused = allowed.resolve(root);
    List<Path> files =
        FileFinder.list(root, true, allowed::resolve).stream().filter(selection::matches).toList();
    List<ListedFile> entries = new ArrayList<>();
    for (Path file : files) {
      describe(file).ifPresent(entries::add);
    }
    LakeTables.refuseLocal(files);
    return entries;
  }

  /** Empty if the file is gone. A link that leads out of the allowed folders is refused. */
  private Optional<ListedFile> describe(Path file) throws IOException {
    try {
      BasicFileAttributes found =
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (found.isSymbolicLink()) {
        found = Files.readAttributes(allowed.resolve(file), BasicFileAttributes.class);
      }
      String version = found.size() + " " + found.lastModifiedTime().to(TimeUnit.MICROSECONDS);
      return Optional.of(
          new ListedFile(Origin.uriOfFile(file), file.toString(), found.size(), version));
    } catch (NoSuchFileException gone) {
      return Optional.empty();
    }
  }

  @Override
  public InputFile.LocalFile fetch(ListedFile entry) throws IOException {
    Path real = FileFinder.requireRegular(allowed.resolve(Path.of(entry.name())));
    if (!Files.isReadable(real)) {
      throw new InputFile(real, entry.name()).refusal("the minion may not read the file");
    }
    return new InputFile.LocalFile(real, /* isCopy= */ false);
  }

  @Override
  public boolean hasChanged(ListedFile entry) throws IOException {
    return !describe(Path.of(entry.name())).equals(Optional.of(entry));
  }
}
