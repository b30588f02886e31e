package dev.cuvee.iceberg.lake;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A manifest or a list of them. It is kept in memory, and stored when it is closed. */
record BufferedOutputFile(String location, LakeIO io) implements OutputFile {
  /** Iceberg gives every file a new name. */
  @Override
  public PositionOutputStream create() {
    return createOrOverwrite();
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return new Buffer();
  }

  @Override
  public InputFile toInputFile() {
    return io.newInputFile(location);
  }

  private final class Buffer extends PositionOutputStream {
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();
    private boolean isClosed;

    @Override
    public long getPos() {
      return content.size();
    }

    @Override
    public void write(int value) {
      content.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      content.write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      if (!isClosed) {
        isClosed = true;
        // Not a temporary file of the JDK's, which only its owner could read.
        Path folder = Files.createTempDirectory("cuvee-");
        try {
          io.files()
              .store(Files.write(folder.resolve("metadata"), content.toByteArray()), location);
        } finally {
          MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
      }
    }
  }
}
