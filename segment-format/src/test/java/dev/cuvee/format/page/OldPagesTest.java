package dev.cuvee.format.page;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import io.airlift.compress.lz4.Lz4Compressor;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;

/** Forms of pages that are still found in lakes, but that today's writers do not make. */
class OldPagesTest {
  private static final byte[] TEXT = "cuvee ".repeat(40).getBytes(US_ASCII);

  @Test
  void theOlderLz4IsReadWithHadoopsSizesOrWithout() throws IOException {
    byte[] framed =
        Bytes.concat(Ints.toByteArray(TEXT.length), Ints.toByteArray(lz4(TEXT).length), lz4(TEXT));
    byte[] twice = Bytes.concat(TEXT, TEXT);
    for (byte[] stored : List.of(Bytes.concat(framed, framed), lz4(twice))) {
      PageBuffer page = new PageBuffer();
      try (Workspace work = Workspace.borrow()) {
        Codecs.unpack(CompressionCodec.LZ4, cursor(stored), twice.length, page, work);
      }
      assertThat(page.cursor().readAllBytes()).isEqualTo(twice);
    }
  }

  @Test
  void bitPackedLevelsBeginWithTheirHighestBit() throws IOException {
    byte[] stored = Zstd.compress(new byte[] {(byte) 0b10_00_01_11, 0b01_000000});
    PageHeader header =
        new PageHeader(PageType.DATA_PAGE, 2, stored.length)
            .setData_page_header(
                new DataPageHeader(5, Encoding.PLAIN, Encoding.BIT_PACKED, Encoding.BIT_PACKED));
    LeafLayout leaf = new LeafLayout(Type.INT32, 0, 0, 3);
    long[] levels = new long[5];
    try (Workspace work = Workspace.borrow()) {
      DataPage page =
          DataPage.open(header, cursor(stored), CompressionCodec.ZSTD, leaf, work.page, work);
      page.definitions().read(levels, 0, 3);
      page.definitions().read(levels, 3, 5);
    }
    assertThat(levels).containsExactly(2, 0, 1, 3, 1);
  }

  private static byte[] lz4(byte[] plain) {
    Lz4Compressor lz4 = new Lz4Compressor();
    byte[] packed = new byte[lz4.maxCompressedLength(plain.length)];
    return Arrays.copyOf(packed, lz4.compress(plain, 0, plain.length, packed, 0, packed.length));
  }

  private static PageCursor cursor(byte[] bytes) {
    return new PageCursor(bytes, 0, bytes.length);
  }
}
