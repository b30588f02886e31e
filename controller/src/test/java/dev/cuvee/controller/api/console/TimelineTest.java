package dev.cuvee.controller.api.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.proto.MergeMark;
import dev.cuvee.proto.QuarantineMark;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimelineTest {
  private static final Span ALL = new Span(Long.MIN_VALUE, Long.MAX_VALUE);
  private static final int TOO_MANY = Timeline.MOST_SINGLES_PER_LEVEL + 1;

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 60_000, Long.MAX_VALUE / TOO_MANY})
  void aCrowdedLevelIsGroupedWithItsTotalsWhileAnotherStaysSingle(long stepMs) {
    List<SegmentRecord> segments = new ArrayList<>();
    for (int i = 0; i < TOO_MANY; i++) {
      segments.add(loaded("s" + i, (i - TOO_MANY / 2) * stepMs).build());
    }
    segments.add(loaded("bad", 0).setQuarantine(QuarantineMark.getDefaultInstance()).build());
    segments.add(loaded("day", 0).setMerge(MergeMark.newBuilder().setLevel("1day")).build());

    List<Block> blocks = Timeline.of(segments, ALL).blocks();

    assertThat(blocks).hasSizeLessThanOrEqualTo(Timeline.COLUMNS + 2);
    assertThat(blocks.get(blocks.size() - 1).name()).isEqualTo("day");
    Block total = blocks.stream().reduce(Block::plus).orElseThrow();
    assertThat(List.of((long) total.segments(), total.rows(), total.bytes()))
        .containsExactly(TOO_MANY + 2L, 3 * (TOO_MANY + 2L), 700 * (TOO_MANY + 2L));
    assertThat(total.quarantined()).isOne();
  }

  @Test
  void aNarrowWindowShowsItsSegmentsSingly() {
    List<SegmentRecord> segments =
        IntStream.range(0, TOO_MANY).mapToObj(i -> loaded("s" + i, 100L * i).build()).toList();
    assertThat(Timeline.of(segments, new Span(109, 300)).blocks())
        .extracting(Block::name)
        .containsExactly("s1", "s2", "s3");
  }

  @Test
  void aMergedSegmentFillsItsBucketAndOneWithoutTimesIsLeftOut() {
    MergeMark.Builder day = MergeMark.newBuilder().setLevel("1day").setBucketEndMs(1_000);
    List<SegmentRecord> segments =
        List.of(SegmentRecord.getDefaultInstance(), loaded("day", 0).setMerge(day).build());
    assertThat(Timeline.of(segments, new Span(0, 0)).blocks())
        .extracting(Block::span)
        .containsExactly(new Span(0, 999));
    assertThat(Timeline.of(segments, new Span(999, 2_000)).blocks()).hasSize(1);
    assertThat(Timeline.of(segments, new Span(1_000, 2_000)).blocks()).isEmpty();
  }

  @Test
  void aPagePastTheEndIsTheLast() {
    Page<Integer> page = Page.of(IntStream.range(0, 101).boxed().toList(), 9, item -> item);
    assertThat(page).isEqualTo(new Page<>(3, 3, 101, List.of(100)));
    assertThat(Page.of(List.of(), 9, item -> item)).isEqualTo(new Page<>(1, 1, 0, List.of()));
  }

  private static SegmentRecord.Builder loaded(String name, long startMs) {
    return SegmentRecord.newBuilder()
        .setName(name)
        .setStartMs(startMs)
        .setEndMs(startMs + 9)
        .setRows(3)
        .setBytes(700);
  }
}
