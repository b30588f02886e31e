package dev.cuvee.minion.load;

import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.job.LakeTables;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A folder on this machine. A file's version is its size and its modification time. */
record LocalFolder(Path root, PathMatcher selection, AllowedFolders allowed)
    implements InputFolder {

  @Override
  public List<ListedFile> list() throws IOException {
    var unused = allowed.resolve(root);
    List<ListedFile> entries = new ArrayList<>();
    Map<Path, Path> oneInEachFolder = new HashMap<>();
    FileFinder.visit(
        root,
        allowed::resolve,
        (file, attributes) -> {
          if (selection.matches(file)) {
            entries.add(describe(file, attributes));
            oneInEachFolder.putIfAbsent(file.getParent(), file);
          }
        });
    LakeTables.refuseLocal(List.copyOf(oneInEachFolder.values()));
    return entries;
  }

  /** A link may lead out of the allowed folders, or into another engine's table. */
  @Override
  public void checkCanLoad(List<ListedFile> entries) throws IOException {
    List<Path> links =
        entries.stream().map(entry -> Path.of(entry.name())).filter(Files::isSymbolicLink).toList();
    for (Path link : links) {
      var unused = allowed.resolve(link);
    }
    LakeTables.refuseLocal(links);
  }

  private static ListedFile describe(Path file, BasicFileAttributes attributes) {
    String version =
        attributes.size() + " " + attributes.lastModifiedTime().to(TimeUnit.MICROSECONDS);
    return new ListedFile(Origin.uriOfFile(file), file.toString(), attributes.size(), version);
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
    Path file = Path.of(entry.name());
    try {
      return !describe(file, Files.readAttributes(file, BasicFileAttributes.class)).equals(entry);
    } catch (NoSuchFileException gone) {
      return true;
    }
  }
}
