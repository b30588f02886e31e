package dev.cuvee.benchmarks.data;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.cuvee.ingest.SegmentBuilder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipFile;

/** Keeps each data set's files between runs, in each form that an engine reads. */
public final class DataCache {
  /** Writes a form of a data set into an empty folder. */
  public interface Maker {
    void fill(Path folder) throws Exception;
  }

  private final Path root;

  public DataCache(Path root) {
    this.root = root;
  }

  public List<Path> csv(DataSet data) throws Exception {
    return files(data, "csv", "", data::writeCsv);
  }

  /** Made again whenever the code that writes segments has changed. */
  public List<Path> segments(DataSet data, Maker maker) throws Exception {
    return files(data, "segments", segmentFormatBuild(), maker);
  }

  public List<Path> files(DataSet data, String form, String version, Maker maker) throws Exception {
    Path folder = root.resolve(data.id()).resolve(form);
    Path stamp = folder.resolveSibling(form + ".made");
    if (!Files.exists(stamp) || !Files.readString(stamp).equals(version)) {
      System.err.println("Making " + folder);
      Files.deleteIfExists(stamp);
      maker.fill(Folders.recreate(folder));
      Files.writeString(stamp, version);
    }
    return Folders.list(folder);
  }

  private static String segmentFormatBuild() throws Exception {
    var source = SegmentBuilder.class.getProtectionDomain().getCodeSource();
    return contentHash(new File(source.getLocation().toURI()));
  }

  /** Unlike a hash of the file, it does not change with the time of the build. */
  private static String contentHash(File jar) throws IOException {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    try (ZipFile zip = new ZipFile(jar)) {
      zip.stream().mapToLong(entry -> entry.getCrc()).sorted().forEach(hasher::putLong);
    }
    return hasher.hash().toString();
  }
}
