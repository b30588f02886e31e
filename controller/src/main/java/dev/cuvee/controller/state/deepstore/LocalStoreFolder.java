package dev.cuvee.controller.state.deepstore;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;

/** A folder of a deep store on a file system. It is made by the first write. */
record LocalStoreFolder(Path folder) implements StoreFolder {
  @Override
  public void write(String name, ByteString content) throws IOException {
    Folders.createDurably(folder);
    Path draft = path(name + "." + UUID.randomUUID());
    try {
      try (FileChannel file =
          FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
        content.writeTo(Channels.newOutputStream(file));
        file.force(true);
      }
      Files.move(draft, path(name), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    Folders.sync(folder);
  }

  @Override
  public ByteString read(String name) throws IOException {
    return UnsafeByteOperations.unsafeWrap(Files.readAllBytes(path(name)));
  }

  @Override
  public List<ListedFile> list() throws IOException {
    return LocalDeepStore.listed(folder, name -> true);
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(path(name));
  }

  @Override
  public URI uri(String name) {
    return path(name).toUri();
  }

  private Path path(String name) {
    return folder.resolve(FileNames.checked(name));
  }
}
