package dev.cuvee.proto.client;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.cuvee.proto.SignedRequest;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.apache.commons.io.function.IOFunction;

/** Sends a file of up to 5 GB to an object store, on one request that the controller signs. */
public final class SignedUpload {
  private SignedUpload() {}

  /** The signer is given the MD5 of the bytes in Base64, which the store checks. */
  @SuppressWarnings("deprecation") // It is the hash that every S3 checks.
  public static void send(Path file, String location, IOFunction<String, SignedRequest> signer)
      throws IOException {
    String md5 =
        Base64.getEncoder()
            .encodeToString(MoreFiles.asByteSource(file).hash(Hashing.md5()).asBytes());
    HttpRequest.BodyPublisher content = HttpRequest.BodyPublishers.ofFile(file);
    if (SignedHttp.send(
                "write " + location,
                Files.size(file),
                () -> signer.apply(md5),
                put -> put.PUT(content))
            .statusCode()
        == 404) {
      throw new IOException("Could not write %s: its bucket does not exist".formatted(location));
    }
  }
}
