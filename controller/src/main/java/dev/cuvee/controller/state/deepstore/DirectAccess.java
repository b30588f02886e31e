package dev.cuvee.controller.state.deepstore;

import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.proto.FileDigest;
import dev.cuvee.proto.SignedRequest;
import java.io.IOException;
import java.util.List;

/**
 * Lets a process without credentials read and write a store's files. A write is signed for one new
 * name and the checksum of its bytes, so however late it comes, it cannot change a file.
 */
public interface DirectAccess {
  /** The upload is over, or another controller began it. The caller begins a new one. */
  final class UnknownUploadException extends IOException {
    UnknownUploadException(String file) {
      super("No upload of " + file + " is under way");
    }
  }

  SignedRequest signRead(String table, String file, boolean inTrash) throws IOException;

  /** Returns the new file's name. {@link DeepStore#delete} aborts the upload. */
  String begin(String table, String tableId, String segmentName, FileDigest digest)
      throws IOException;

  /** Parts count from 0. */
  SignedRequest signPart(String file, int part) throws IOException;

  /** Returns once the file is whole and durable. */
  StoredFile finish(String file, List<String> etags) throws IOException;
}
