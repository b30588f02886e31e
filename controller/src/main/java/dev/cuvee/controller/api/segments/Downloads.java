package dev.cuvee.controller.api.segments;

import com.google.common.io.ByteStreams;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.Header;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import org.eclipse.jetty.http.ByteRange;

/** Sends a segment's file, whole or in the one range that a remote Parquet reader asks for. */
final class Downloads {
  private Downloads() {}

  static void send(Context ctx, SeekableByteChannel file) throws IOException {
    long size = file.size();
    String asked = ctx.header(Header.RANGE);
    List<ByteRange> ranges = asked == null ? List.of() : ByteRange.parse(List.of(asked), size);
    if (asked != null && ranges.isEmpty()) {
      ctx.header(Header.CONTENT_RANGE, ByteRange.toNonSatisfiableHeaderValue(size));
      throw new HttpResponseException(
          HttpStatus.RANGE_NOT_SATISFIABLE.getCode(), "The file has " + size + " bytes");
    }
    ByteRange range = new ByteRange(0, size - 1);
    if (ranges.size() == 1) {
      range = ranges.get(0);
      ctx.status(HttpStatus.PARTIAL_CONTENT)
          .header(Header.CONTENT_RANGE, range.toHeaderValue(size));
    }
    ctx.contentType("application/octet-stream").header(Header.ACCEPT_RANGES, "bytes");
    ctx.res().setContentLengthLong(range.getLength());
    if (!ctx.method().equals(HandlerType.HEAD)) {
      InputStream bytes = Channels.newInputStream(file.position(range.first()));
      ByteStreams.limit(bytes, range.getLength()).transferTo(ctx.res().getOutputStream());
    }
  }
}
