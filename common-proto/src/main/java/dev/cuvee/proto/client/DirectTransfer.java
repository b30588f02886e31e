package dev.cuvee.proto.client;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.BeginUploadRequest;
import dev.cuvee.proto.FileDigest;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.FinishUploadRequest;
import dev.cuvee.proto.SegmentsGrpc.SegmentsBlockingV2Stub;
import dev.cuvee.proto.SignPartRequest;
import dev.cuvee.proto.SignReadRequest;
import dev.cuvee.proto.UploadTicket;
import dev.cuvee.proto.UploadedFile;
import io.grpc.StatusException;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Moves segment bytes straight to and from an object store, on requests the controller signs. */
record DirectTransfer(SegmentsBlockingV2Stub stub) {
  /**
   * A broken transfer repeats one piece. This size times the count below bounds a fetch's memory.
   */
  private static final int PIECE_BYTES = 2 << 20;

  private static final int PIECES_AT_ONCE = 16;
  private static final int CALL_DEADLINE_MINUTES = 5;

  /**
   * A file may move into or out of the trash between two requests, so its folder is tried twice.
   */
  private static final List<Boolean> IN_TRASH = List.of(false, true, false);

  private record Piece(int range, long offsetInRange, int length) {}

  private record Fetched(Piece piece, ByteBuffer bytes) {}

  private interface Call<T> {
    T on(SegmentsBlockingV2Stub controller) throws StatusException;
  }

  void fetch(String table, List<FileRange> ranges, RangeSink sink) throws IOException {
    List<Piece> pieces = new ArrayList<>();
    for (int range = 0; range < ranges.size(); range++) {
      long length = ranges.get(range).getLength();
      if (length < 0 || ranges.get(range).getOffset() < 0) {
        throw outside(ranges.get(range));
      }
      for (long offset = 0; offset < length; offset += PIECE_BYTES) {
        pieces.add(new Piece(range, offset, (int) Math.min(PIECE_BYTES, length - offset)));
      }
    }
    Overlap.stream(
        pieces,
        PIECES_AT_ONCE,
        piece -> new Fetched(piece, read(table, ranges.get(piece.range()), piece)),
        next -> sink.accept(next.piece().range(), next.piece().offsetInRange(), next.bytes()));
  }

  UploadedFile upload(AttemptId attempt, int sequence, Path file, String summaryJson)
      throws IOException {
    String action = "upload " + file.getFileName();
    FileDigest digest = PartUpload.digest(file);
    BeginUploadRequest begin =
        BeginUploadRequest.newBuilder()
            .setAttempt(attempt)
            .setSequence(sequence)
            .setSummaryJson(summaryJson)
            .setDigest(digest)
            .build();
    UploadTicket ticket = ask(action, controller -> controller.beginUpload(begin));
    List<String> etags =
        PartUpload.send(
            file,
            digest,
            part -> {
              SignPartRequest sign =
                  SignPartRequest.newBuilder().setUpload(ticket).setPart(part).build();
              return ask(action, controller -> controller.signPart(sign));
            });
    FinishUploadRequest finish =
        FinishUploadRequest.newBuilder().setUpload(ticket).addAllEtags(etags).build();
    return ask(action, controller -> controller.finishUpload(finish));
  }

  private ByteBuffer read(String table, FileRange range, Piece piece) throws IOException {
    String action = "fetch %s of %s".formatted(range.getFile(), table);
    long first = range.getOffset() + piece.offsetInRange();
    String span = "bytes=" + first + "-" + (first + piece.length() - 1);
    for (boolean inTrash : IN_TRASH) {
      SignReadRequest sign =
          SignReadRequest.newBuilder()
              .setTable(table)
              .setFile(range.getFile())
              .setInTrash(inTrash)
              .build();
      HttpResponse<byte[]> response =
          SignedHttp.send(
              action,
              piece.length(),
              () -> ask(action, controller -> controller.signRead(sign)),
              get -> get.header("Range", span));
      if (response.statusCode() != 404) {
        if (response.body().length != piece.length()
            || (first > 0 && response.statusCode() != 206)) {
          throw outside(range);
        }
        return ByteBuffer.wrap(response.body());
      }
    }
    throw new IOException("Could not " + action + ": the deep store has no such file");
  }

  private <T> T ask(String action, Call<T> call) throws IOException {
    try {
      return call.on(stub.withDeadlineAfter(CALL_DEADLINE_MINUTES, MINUTES));
    } catch (StatusException e) {
      throw SegmentTransfer.failure(action, e);
    }
  }

  private static IOException outside(FileRange range) {
    return new IOException(
        "File %s does not have %d bytes at offset %d; it may be cut short"
            .formatted(range.getFile(), range.getLength(), range.getOffset()));
  }
}
