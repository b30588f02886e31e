package dev.cuvee.proto.client;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.Chunk;
import dev.cuvee.proto.FetchRequest;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentsGrpc;
import dev.cuvee.proto.UploadHeader;
import dev.cuvee.proto.UploadMessage;
import dev.cuvee.proto.UploadedFile;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * Moves segment bytes, through the controller or straight to and from an object store. Calls block,
 * and are safe from many threads. A failed call throws an {@link IOException}; if the controller
 * failed, its cause has the gRPC status.
 */
public final class SegmentTransfer {
  private final SegmentsGrpc.SegmentsBlockingV2Stub stub;
  private final @Nullable DirectTransfer direct;

  /** With {@code direct}, the controller only signs requests to its store. */
  public SegmentTransfer(Channel channel, boolean direct) {
    stub = SegmentsGrpc.newBlockingV2Stub(channel);
    this.direct = direct ? new DirectTransfer(stub) : null;
  }

  /** Streams all the ranges to the sink in one call. The sink is not called for an empty range. */
  public void fetch(String table, List<FileRange> ranges, RangeSink sink) throws IOException {
    if (direct != null) {
      direct.fetch(table, ranges, sink);
      return;
    }
    var call = stub.fetch(FetchRequest.newBuilder().setTable(table).addAllRanges(ranges).build());
    try {
      ByteBuffer unread = ByteBuffer.allocate(0);
      for (int range = 0; range < ranges.size(); range++) {
        long length = ranges.get(range).getLength();
        for (long done = 0; done < length; ) {
          if (!unread.hasRemaining()) {
            unread = nextChunk(call);
          }
          int piece = (int) Math.min(unread.remaining(), length - done);
          sink.accept(range, done, unread.slice(unread.position(), piece));
          unread.position(unread.position() + piece);
          done += piece;
        }
      }
      if (call.read() != null) {
        throw new IOException("The controller sent more bytes than were asked for");
      }
    } catch (StatusException e) {
      throw failure("fetch segments of " + table, e);
    } catch (InterruptedException e) {
      throw interrupted();
    } finally {
      call.cancel("The fetch is over", null);
    }
  }

  /** Copies whole segments in one call, each to its own target, and checks their checksums. */
  public void download(String table, List<SegmentRecord> segments, List<Path> targets)
      throws IOException {
    List<FileRange> files =
        segments.stream()
            .map(
                segment ->
                    FileRange.newBuilder()
                        .setFile(segment.getFile())
                        .setLength(segment.getBytes())
                        .build())
            .toList();
    CRC32C crc = new CRC32C();
    fetch(
        table,
        files,
        (file, offset, bytes) -> {
          SegmentRecord segment = segments.get(file);
          if (offset == 0) {
            crc.reset();
          }
          crc.update(bytes.duplicate());
          if (offset + bytes.remaining() == segment.getBytes()
              && (int) crc.getValue() != segment.getCrc()) {
            throw new IOException(
                "Segment %s is damaged: its file does not match its checksum"
                    .formatted(segment.getName()));
          }
          try (FileChannel out =
              FileChannel.open(
                  targets.get(file), CREATE, WRITE, offset == 0 ? TRUNCATE_EXISTING : APPEND)) {
            while (bytes.hasRemaining()) {
              out.write(bytes);
            }
          }
        });
  }

  /**
   * Sends one output of an attempt, and returns once it is stored durably.
   *
   * @param summaryJson reads the summary in the file's footer
   */
  public UploadedFile upload(
      AttemptId attempt, int sequence, Path file, IOFunction<Path, String> summaryJson)
      throws IOException {
    if (direct != null) {
      return direct.upload(attempt, sequence, file, summaryJson.apply(file));
    }
    var call = stub.upload();
    try (FileChannel in = FileChannel.open(file)) {
      UploadHeader header =
          UploadHeader.newBuilder()
              .setAttempt(attempt)
              .setSequence(sequence)
              .setBytes(in.size())
              .build();
      boolean open = call.write(UploadMessage.newBuilder().setHeader(header).build());
      while (open && in.position() < header.getBytes()) {
        // A call that is still connecting keeps its messages, so each needs a buffer of its own.
        ByteBuffer buffer =
            ByteBuffer.allocate(
                (int) Math.min(Chunks.MAX_BYTES, header.getBytes() - in.position()));
        if (in.read(buffer) < 0) {
          throw new IOException(file + " shrank during its upload");
        }
        open = call.write(UploadMessage.newBuilder().setChunk(Chunks.of(buffer.flip())).build());
      }
      call.halfClose();
      UploadedFile uploaded = call.read();
      if (uploaded == null || call.read() != null) {
        throw new IOException("The controller did not confirm the upload of " + file);
      }
      return uploaded;
    } catch (StatusException e) {
      throw failure("upload " + file.getFileName(), e);
    } catch (InterruptedException e) {
      throw interrupted();
    } finally {
      call.cancel("The upload is over", null);
    }
  }

  private static ByteBuffer nextChunk(BlockingClientCall<?, Chunk> call)
      throws IOException, StatusException, InterruptedException {
    Chunk chunk = call.read();
    if (chunk == null) {
      throw new IOException("The controller sent fewer bytes than were asked for");
    }
    return Chunks.verified(chunk);
  }

  static IOException failure(String action, StatusException cause) {
    Status status = cause.getStatus();
    return new IOException(
        "Could not %s: %s (%s)".formatted(action, status.getDescription(), status.getCode()),
        cause);
  }

  static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("The transfer was interrupted");
  }
}
