package dev.cuvee.format.page;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.format.InterningProtocol;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/**
 * Reads Parquet's footers and page headers. The library's own calls allocate a list or a string of
 * nearly any length that a damaged file names.
 */
public final class Thrift {
  private Thrift() {}

  /** Fills {@code empty} from at most {@code maxBytes} of the stream, and returns it. */
  public static <T extends TBase<?, ?>> T read(InputStream in, int maxBytes, T empty)
      throws IOException {
    try {
      var bytes = new TIOStreamTransport(ByteStreams.limit(in, maxBytes));
      bytes.getConfiguration().setMaxMessageSize(Integer.MAX_VALUE);
      empty.read(new InterningProtocol(new TCompactProtocol(bytes, maxBytes, maxBytes)));
      return empty;
    } catch (TException e) {
      throw new IOException(e.getMessage(), e);
    } catch (StackOverflowError e) {
      throw new IOException("its metadata is nested too deeply");
    }
  }
}
