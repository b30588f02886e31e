package dev.cuvee.it.lake;

import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Iceberg's local files, without the checksum files and the child processes of Hadoop's. Spark
 * loads it too, so it needs only Iceberg.
 */
public final class PlainFiles implements FileIO {
  private static final long serialVersionUID = 1;

  @Override
  public InputFile newInputFile(String location) {
    InputFile file = Files.localInput(pathOf(location).toFile());
    // Deletes name a file by its location, which must therefore keep its scheme.
    return new InputFile() {
      @Override
      public long getLength() {
        return file.getLength();
      }

      @Override
      public SeekableInputStream newStream() {
        return file.newStream();
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public boolean exists() {
        return file.exists();
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return Files.localOutput(pathOf(location).toFile());
  }

  @Override
  public void deleteFile(String location) {
    boolean unused = pathOf(location).toFile().delete();
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  static Path pathOf(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }
}
