package dev.cuvee.controller.state.deepstore;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.state.deepstore.DeepStore.ListedFile;
import java.io.IOException;
import java.net.URI;
import java.util.List;

/** A folder of a deep store in S3. The prefix ends in a slash. */
record S3StoreFolder(S3Bucket bucket, String prefix) implements StoreFolder {
  @Override
  public void write(String name, ByteString content) throws IOException {
    bucket.put(key(name), content.toByteArray());
  }

  @Override
  public ByteString read(String name) throws IOException {
    return bucket.readAll(key(name));
  }

  @Override
  public List<ListedFile> list() throws IOException {
    return bucket.objects(prefix).stream()
        .map(
            object ->
                new ListedFile(object.key().substring(prefix.length()), object.lastModified()))
        .toList();
  }

  @Override
  public void delete(String name) throws IOException {
    bucket.delete(key(name));
  }

  @Override
  public URI uri(String name) {
    return bucket.uri(key(name));
  }

  private String key(String name) {
    return prefix + FileNames.checked(name);
  }
}
