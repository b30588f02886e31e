package dev.cuvee.controller.state.deepstore;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import java.io.IOException;
import java.net.URI;
import java.util.List;

/**
 * A folder of the deep store for small files that are not segments. It is safe from many threads.
 */
public interface StoreFolder {
  /** The file appears whole or not at all, and is durable once this returns. */
  void write(String name, ByteString content) throws IOException;

  /** Throws {@link java.nio.file.NoSuchFileException} if the file is absent. */
  ByteString read(String name) throws IOException;

  /** May include the temporary files of interrupted writes, whose names have an extra suffix. */
  List<ListedFile> list() throws IOException;

  /** Does nothing if the file is absent. */
  void delete(String name) throws IOException;

  /** Where an outside reader finds the file. */
  URI uri(String name);
}
