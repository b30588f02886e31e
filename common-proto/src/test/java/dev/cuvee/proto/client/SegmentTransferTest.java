package dev.cuvee.proto.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.protobuf.ByteString;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.Chunk;
import dev.cuvee.proto.FetchRequest;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentsGrpc;
import dev.cuvee.proto.UploadMessage;
import dev.cuvee.proto.UploadedFile;
import dev.cuvee.proto.security.Security;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transfers through a controller, whose part a scripted gRPC server plays. */
@Timeout(30)
class SegmentTransferTest {
  private static final Security SECURITY = withSecret("the-cluster-secret");

  @TempDir Path folder;
  private final List<Chunk> chunksToSend = new CopyOnWriteArrayList<>();
  private final List<Chunk> chunksReceived = new CopyOnWriteArrayList<>();
  private final List<ManagedChannel> channels = new ArrayList<>();
  private Server server;

  @BeforeEach
  void start() throws IOException {
    server =
        Sockets.server("127.0.0.1", 0, SECURITY).addService(new ScriptedSegments()).build().start();
  }

  @AfterEach
  void stop() {
    channels.forEach(ManagedChannel::shutdownNow);
    server.shutdownNow();
  }

  @Test
  void rangesAreCutFromChunksWhereverThoseEnd() throws IOException {
    chunksToSend.addAll(List.of(chunk("ab"), chunk("cdef"), chunk("g")));

    assertThat(fetch(SECURITY, 3, 0, 4)).containsExactly("0+0 ab", "0+2 c", "2+0 def", "2+3 g");
  }

  @ParameterizedTest
  @CsvSource({"2, more bytes", "5, fewer bytes"})
  void aReplyOfTheWrongLengthFails(int asked, String complaint) {
    chunksToSend.addAll(List.of(chunk("ab"), chunk("cd")));

    assertThatIOException()
        .isThrownBy(() -> fetch(SECURITY, asked))
        .withMessageContaining(complaint);
  }

  @Test
  void aChunkThatWasDamagedOnItsWayFails() {
    chunksToSend.add(chunk("ab").toBuilder().setData(ByteString.copyFromUtf8("aB")).build());

    assertThatIOException()
        .isThrownBy(() -> fetch(SECURITY, 2))
        .withMessageContaining("damaged in transit");
  }

  @Test
  void aDownloadIsCheckedAgainstTheCatalogsChecksum() throws IOException {
    chunksToSend.addAll(List.of(chunk("1234"), chunk("56789")));
    // The check value of CRC-32C.
    SegmentRecord segment =
        SegmentRecord.newBuilder().setName("s").setBytes(9).setCrc(0xE3069283).build();
    Path copy = Files.writeString(folder.resolve("copy"), "an older and longer file");

    connect(SECURITY).download("t", List.of(segment), List.of(copy));

    assertThat(copy).hasContent("123456789");
    assertThatIOException()
        .isThrownBy(
            () ->
                connect(SECURITY)
                    .download("t", List.of(segment.toBuilder().setCrc(1).build()), List.of(copy)))
        .withMessageContaining("Segment s is damaged");
  }

  @Test
  void anUploadArrivesWholeInChunksOfLimitedSize() throws IOException {
    byte[] content = new byte[2 * Chunks.MAX_BYTES + 1];
    new Random(1).nextBytes(content);
    Path file = Files.write(folder.resolve("output"), content);

    UploadedFile uploaded =
        connect(SECURITY).upload(AttemptId.getDefaultInstance(), 0, file, path -> "");

    assertThat(uploaded.getFile()).isEqualTo("stored");
    ByteBuffer arrived = ByteBuffer.allocate(content.length);
    for (Chunk chunk : chunksReceived) {
      arrived.put(Chunks.verified(chunk));
    }
    assertThat(chunksReceived).hasSize(3);
    assertThat(arrived.flip()).isEqualTo(ByteBuffer.wrap(content));
  }

  @Test
  void aCallerWithoutTheClusterSecretGetsNothing() {
    chunksToSend.add(chunk("ab"));

    for (Security other : List.of(Security.NONE, withSecret("another-long-secret"))) {
      assertThatIOException()
          .isThrownBy(() -> fetch(other, 2))
          .withMessageContaining("UNAUTHENTICATED");
    }
  }

  /** Each piece that the sink gets, as its range, its offset there and its text. */
  private List<String> fetch(Security security, long... lengths) throws IOException {
    List<FileRange> ranges =
        LongStream.of(lengths)
            .mapToObj(length -> FileRange.newBuilder().setLength(length).build())
            .toList();
    List<String> pieces = new ArrayList<>();
    connect(security)
        .fetch(
            "t",
            ranges,
            (range, offset, bytes) -> pieces.add(range + "+" + offset + " " + UTF_8.decode(bytes)));
    return pieces;
  }

  private SegmentTransfer connect(Security security) {
    ManagedChannel channel = Sockets.client("127.0.0.1", server.getPort(), security).build();
    channels.add(channel);
    return new SegmentTransfer(channel, /* direct= */ false);
  }

  private static Chunk chunk(String text) {
    return Chunks.of(UTF_8.encode(text));
  }

  private static Security withSecret(String secret) {
    return Security.from(Map.of("security.clusterSecret", secret));
  }

  private final class ScriptedSegments extends SegmentsGrpc.SegmentsImplBase {
    @Override
    public void fetch(FetchRequest request, StreamObserver<Chunk> reply) {
      chunksToSend.forEach(reply::onNext);
      reply.onCompleted();
    }

    @Override
    public StreamObserver<UploadMessage> upload(StreamObserver<UploadedFile> reply) {
      return new StreamObserver<>() {
        @Override
        public void onNext(UploadMessage message) {
          if (message.hasChunk()) {
            chunksReceived.add(message.getChunk());
          }
        }

        @Override
        public void onError(Throwable cause) {}

        @Override
        public void onCompleted() {
          reply.onNext(UploadedFile.newBuilder().setFile("stored").build());
          reply.onCompleted();
        }
      };
    }
  }
}
