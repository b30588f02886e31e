package dev.cuvee.proto.client;

import com.google.common.hash.Funnels;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import com.google.protobuf.ByteString;
import dev.cuvee.proto.FileDigest;
import dev.cuvee.proto.SignedRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;

/** Sends a file to an object store in parts, each on a request that is signed for its bytes. */
public final class PartUpload {
  /** S3 wants at least 5 MiB in a part, and at most 10,000 parts. */
  private static final long PART_BYTES = 16 << 20;

  private static final int MAX_PARTS = 10_000;
  private static final int PARTS_AT_ONCE = 4;

  @SuppressWarnings("deprecation") // It is the one checksum that every S3 server verifies.
  private static final HashFunction MD5 = Hashing.md5();

  private PartUpload() {}

  /**
   * Computes the store's MD5s and the catalog's CRC in one pass, so that both cover the same bytes.
   */
  public static FileDigest digest(Path file) throws IOException {
    long bytes = Files.size(file);
    long partBytes = Math.max(PART_BYTES, bytes / MAX_PARTS + 1);
    FileDigest.Builder digest = FileDigest.newBuilder().setBytes(bytes).setPartBytes(partBytes);
    CRC32C crc = new CRC32C();
    byte[] buffer = new byte[64 << 10];
    try (InputStream in = new CheckedInputStream(Files.newInputStream(file), crc)) {
      for (long start = 0; start == 0 || start < bytes; start += partBytes) {
        Hasher md5 = MD5.newHasher();
        long length = Math.min(partBytes, bytes - start);
        if (IOUtils.copyLarge(in, Funnels.asOutputStream(md5), 0, length, buffer) < length) {
          throw new IOException(file + " shrank during its upload");
        }
        digest.addPartHashes(ByteString.copyFrom(md5.hash().asBytes()));
      }
    }
    return digest.setCrc((int) crc.getValue()).build();
  }

  /** Returns the store's ETag for each part. The signer is given a part's index. */
  public static List<String> send(
      Path file, FileDigest digest, IOFunction<Integer, SignedRequest> signer) throws IOException {
    return Overlap.map(
        IntStream.range(0, digest.getPartHashesCount()).boxed().toList(),
        PARTS_AT_ONCE,
        part -> {
          long start = part * digest.getPartBytes();
          long length = Math.min(digest.getPartBytes(), digest.getBytes() - start);
          return sendPart(file, start, length, () -> signer.apply(part));
        });
  }

  private static String sendPart(
      Path file, long start, long length, IOSupplier<SignedRequest> signer) throws IOException {
    ByteSource part = MoreFiles.asByteSource(file).slice(start, length);
    // The HTTP client closes only the streams that it reads to their end.
    List<InputStream> opened = new CopyOnWriteArrayList<>();
    BodyPublisher body =
        length == 0
            ? BodyPublishers.noBody()
            : BodyPublishers.fromPublisher(
                BodyPublishers.ofInputStream(() -> open(part, opened)), length);
    String action = "upload " + file.getFileName();
    try {
      HttpResponse<byte[]> response = SignedHttp.send(action, length, signer, put -> put.PUT(body));
      if (response.statusCode() == 404) {
        throw new IOException("Could not " + action + ": its bucket or its upload is gone");
      }
      return response.headers().firstValue("ETag").orElse("");
    } finally {
      for (InputStream stream : opened) {
        stream.close();
      }
    }
  }

  private static InputStream open(ByteSource part, List<InputStream> opened) {
    InputStream stream = Uncheck.get(part::openStream);
    opened.add(stream);
    return stream;
  }
}
