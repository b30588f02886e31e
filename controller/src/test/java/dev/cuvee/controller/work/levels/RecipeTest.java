package dev.cuvee.controller.work.levels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.controller.state.catalog.Recipe;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.time.TimeGrain;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stored segments have these texts. Another spelling would merge them all again. */
class RecipeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a.mergeType=dedup                                               | dedup 1d
      a.mergeType=rollup a.roundBucketTimePeriod=1h                   | rollup 1d round=1h
      a.eraseDimensionValues=key a.sortBy=ts,n                        | concat 1d erase=key sort=ts,n
      a.partitionType=hashed a.partitionDimensions=key a.numShards=8  | concat 1d shard=hash(key)x8
      a.partitionType=range a.partitionDimensions=key a.sortBy=key    | concat 1d shard=range(key)~5000000 sort=key
      """)
  void aLevelKeepsItsSpelling(String keys, String stored) {
    ModelTable table = new ModelTable("a.bucketTimePeriod=1d " + keys);
    MergeLevel level = table.snapshot().config().mergeRollup().orElseThrow().levels().get(0);
    assertThat(Recipe.of(level).text()).isEqualTo(stored);
  }

  @Test
  void storedTextsKeepTheirMeaning() {
    String all = "concat 1d erase=a,b shard=hash(a)x8 sort=a";
    assertThat(Recipe.parse(all))
        .isEqualTo(new Recipe(all, MergeType.CONCAT, null, List.of("a", "b"), true, true));
    assertThat(Recipe.parse("rollup P1M Asia/Tokyo round=1d Asia/Tokyo erase=a").rounding())
        .isEqualTo(TimeGrain.parse("1d Asia/Tokyo"));
    assertThat(Recipe.parse(all).makesRowsAlike()).isTrue();
    String cut = "cut for rollup 1d sort=erase";
    assertThat(Recipe.parse(cut)).isEqualTo(new Recipe(cut, null, null, List.of(), false, true));
    assertThat(Recipe.parse("")).isEqualTo(new Recipe("", null, null, List.of(), false, false));
  }
}
