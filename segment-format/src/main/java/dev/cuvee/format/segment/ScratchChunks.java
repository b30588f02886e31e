package dev.cuvee.format.segment;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.ChunkEncoder;
import dev.cuvee.format.page.Pages;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Column chunks in one scratch file, which goes when this is closed or the process dies. */
final class ScratchChunks implements Closeable {
  private final Path scratchDir;
  private @Nullable FileChannel scratch;

  ScratchChunks(Path scratchDir) {
    this.scratchDir = scratchDir;
  }

  StoredChunk store(String segment, ColumnVector rows, ParquetLayout layout) throws IOException {
    if (scratch == null) {
      Path file = Files.createTempFile(scratchDir, "cuvee-chunks-", ".spill");
      scratch = FileChannel.open(file, READ, WRITE, DELETE_ON_CLOSE);
    }
    Pages pages =
        ChunkEncoder.encode(rows, layout.formOf(rows.column()), /* allowDictionary= */ true);
    byte[] bytes = pages.parts().get(0);
    Footer.Chunk chunk =
        new Footer.Chunk(pages.info(), scratch.position(), Footer.checksum(bytes, 0, bytes.length));
    for (int at = 0; at < bytes.length; ) {
      int length = Math.min(SegmentBytes.TRANSFER_BYTES, bytes.length - at);
      at += scratch.write(ByteBuffer.wrap(bytes, at, length));
    }
    return new StoredChunk(segment, SegmentBytes.of(scratch), chunk, rows.rowCount());
  }

  @Override
  public void close() throws IOException {
    if (scratch != null) {
      scratch.close();
    }
  }
}
