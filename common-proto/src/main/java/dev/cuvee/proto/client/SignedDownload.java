package dev.cuvee.proto.client;

import dev.cuvee.proto.InputObject;
import dev.cuvee.proto.SignedRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.io.function.IOSupplier;

/** Copies an input object to a file, piece by piece, on requests that the controller signs. */
public final class SignedDownload {
  private static final int PIECE_BYTES = 8 << 20;

  private SignedDownload() {}

  /** Returns false if the object was deleted or rewritten, so that the copy is of no use. */
  public static boolean copy(InputObject object, IOSupplier<SignedRequest> signer, Path target)
      throws IOException {
    Set<String> etags = new HashSet<>();
    try (OutputStream out = Files.newOutputStream(target)) {
      for (long first = 0; first < object.getBytes(); first += PIECE_BYTES) {
        long length = Math.min(PIECE_BYTES, object.getBytes() - first);
        String range = "bytes=" + first + "-" + (first + length - 1);
        HttpResponse<byte[]> piece =
            SignedHttp.send(
                "read " + object.getUri(), length, signer, get -> get.header("Range", range));
        etags.add(piece.headers().firstValue("ETag").orElse(""));
        boolean sameSize =
            piece.headers().allValues("Content-Range").stream()
                .allMatch(span -> span.endsWith("/" + object.getBytes()));
        if (piece.statusCode() == 404
            || piece.body().length != length
            || !sameSize
            || etags.size() > 1) {
          return false;
        }
        out.write(piece.body());
      }
    }
    return true;
  }
}
