package dev.cuvee.controller.api.rpc;

import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.Chunk;
import dev.cuvee.proto.FetchRequest;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.client.Chunks;
import io.grpc.stub.ServerCallStreamObserver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a request's byte ranges one after another, packing small ones into a chunk, as fast as the
 * caller reads them. It holds one buffer and one open file, and no thread while it waits. gRPC runs
 * its handlers one at a time.
 */
final class FetchCall {
  private static final Logger LOG = LoggerFactory.getLogger(FetchCall.class);

  private final DeepStore store;
  private final FetchRequest request;
  private final ServerCallStreamObserver<Chunk> caller;
  private final ByteBuffer buffer;
  private @Nullable SeekableByteChannel file;
  private String fileName = "";
  private int rangeIndex;
  private long sentOfRange;
  private boolean over;

  FetchCall(DeepStore store, FetchRequest request, ServerCallStreamObserver<Chunk> caller) {
    this.store = store;
    this.request = request;
    this.caller = caller;
    long bytes = 1;
    for (FileRange range : request.getRangesList()) {
      bytes += Math.max(0, Math.min(range.getLength(), Chunks.MAX_BYTES));
    }
    buffer = ByteBuffer.allocate((int) Math.min(bytes, Chunks.MAX_BYTES));
  }

  void start() {
    caller.setOnReadyThreshold(4 * Chunks.MAX_BYTES);
    caller.setOnCancelHandler(this::end);
    caller.setOnReadyHandler(this::sendWhileReady);
  }

  private void sendWhileReady() {
    try {
      while (!over && caller.isReady()) {
        fillBuffer();
        if (buffer.hasRemaining()) {
          caller.onNext(Chunks.of(buffer));
        }
        if (rangeIndex == request.getRangesCount()) {
          end();
          caller.onCompleted();
        }
      }
    } catch (IOException | RuntimeException e) {
      end();
      Replies.fail(caller, e);
    }
  }

  private void fillBuffer() throws IOException {
    buffer.clear();
    while (buffer.position() < buffer.capacity() && rangeIndex < request.getRangesCount()) {
      FileRange range = request.getRanges(rangeIndex);
      if (range.getOffset() < 0 || range.getLength() < 0) {
        throw outside(range);
      }
      int wanted =
          (int) Math.min(buffer.capacity() - buffer.position(), range.getLength() - sentOfRange);
      buffer.limit(buffer.position() + wanted);
      int read = open(range.getFile()).position(range.getOffset() + sentOfRange).read(buffer);
      if (read < 0) {
        throw outside(range);
      }
      sentOfRange += read;
      if (sentOfRange == range.getLength()) {
        rangeIndex++;
        sentOfRange = 0;
      }
    }
    buffer.flip();
  }

  private SeekableByteChannel open(String name) throws IOException {
    if (file == null || !name.equals(fileName)) {
      closeFile();
      file = store.open(request.getTable(), name);
      fileName = name;
    }
    return file;
  }

  private void end() {
    over = true;
    try {
      closeFile();
    } catch (IOException e) {
      LOG.warn("Could not close {}", fileName, e);
    }
  }

  private void closeFile() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  private static InvalidInputException outside(FileRange range) {
    return new InvalidInputException(
        "File %s does not have %d bytes at offset %d; it may be cut short"
            .formatted(range.getFile(), range.getLength(), range.getOffset()));
  }
}
