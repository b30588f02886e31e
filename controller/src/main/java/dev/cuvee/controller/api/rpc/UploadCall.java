package dev.cuvee.controller.api.rpc;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cuvee.controller.queue.tasks.TaskOutputs;
import dev.cuvee.controller.state.deepstore.TempFolder;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.UploadHeader;
import dev.cuvee.proto.UploadMessage;
import dev.cuvee.proto.UploadedFile;
import dev.cuvee.proto.client.Chunks;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Receives one file into the temp folder, and leaves nothing there however the call ends. */
final class UploadCall implements StreamObserver<UploadMessage> {
  private static final Logger LOG = LoggerFactory.getLogger(UploadCall.class);

  private record Receiving(UploadHeader header, FileChannel file) {}

  private final TaskOutputs outputs;
  private final Path path;
  private final StreamObserver<UploadedFile> caller;
  private @Nullable Receiving receiving;
  private boolean failed;

  UploadCall(TaskOutputs outputs, Path tempDir, StreamObserver<UploadedFile> caller) {
    this.outputs = outputs;
    this.caller = caller;
    path = TempFolder.reserve(tempDir);
  }

  @Override
  public void onNext(UploadMessage message) {
    if (failed) {
      return;
    }
    try {
      if (receiving == null && message.hasHeader()) {
        receiving = new Receiving(message.getHeader(), FileChannel.open(path, CREATE_NEW, WRITE));
      } else {
        ByteBuffer bytes = Chunks.verified(message.getChunk());
        while (bytes.hasRemaining()) {
          started().file().write(bytes);
        }
      }
    } catch (IOException | RuntimeException e) {
      failed = true;
      discard();
      Replies.fail(caller, e);
    }
  }

  @Override
  public void onError(Throwable cause) {
    discard();
  }

  @Override
  public void onCompleted() {
    if (!failed) {
      Replies.answer(caller, this::store);
    }
  }

  private UploadedFile store() throws IOException {
    try {
      UploadHeader header = started().header();
      long received = started().file().size();
      started().file().close();
      if (received != header.getBytes()) {
        throw new InvalidInputException(
            "The upload has %d bytes, not the announced %d".formatted(received, header.getBytes()));
      }
      return outputs.store(header.getAttempt(), header.getSequence(), path);
    } finally {
      discard();
    }
  }

  private Receiving started() {
    if (receiving == null) {
      throw new InvalidInputException("An upload must begin with its header");
    }
    return receiving;
  }

  private void discard() {
    try {
      if (receiving != null) {
        receiving.file().close();
      }
    } catch (IOException e) {
      LOG.warn("Could not close {}", path, e);
    }
    TempFolder.remove(path);
  }
}
