package dev.cuvee.controller.state.zookeeper;

import com.google.protobuf.ByteString;
import dev.cuvee.proto.JournalPage.Write;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Durable keys and values, as one leader sees them for one term. One thread uses it at a time.
 * After any exception it must not be used again: the write may or may not have landed, and only a
 * new term's {@link #readAll} can tell.
 */
public interface MetadataStore {
  /** The greatest total {@link #weight} of one write. ZooKeeper refuses a request of about 1 MB. */
  int MAX_WRITE_WEIGHT = 768 << 10;

  /** Must be the first call of each term. */
  Map<String, ByteString> readAll() throws IOException;

  /**
   * Makes all the changes or none, and none once a later term has begun. Each key occurs once.
   * Deleting an absent key does nothing.
   */
  void write(List<Write> writes) throws IOException;

  /** An upper bound on the bytes that a change adds to a request, with its escaped path. */
  static int weight(Write write) {
    return 512 + 3 * write.getKeyBytes().size() + write.getValue().size();
  }

  static Write put(String key, ByteString value) {
    return Write.newBuilder().setKey(key).setValue(value).build();
  }

  static Write delete(String key) {
    return Write.newBuilder().setKey(key).build();
  }
}
