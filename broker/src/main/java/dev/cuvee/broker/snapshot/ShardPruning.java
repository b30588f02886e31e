package dev.cuvee.broker.snapshot;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.cuvee.broker.sql.EqualityFilters;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.partition.ShardHash;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.proto.HashShard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Rules out hashed segments, where a query pins every column that they were hashed by. */
public final class ShardPruning {
  private static final int MAX_COMBINATIONS = 10_000;

  private ShardPruning() {}

  /** The positions of the segments that none of the table's mentions can use. */
  public static Set<Integer> skippable(Snapshot snapshot, List<EqualityFilters> mentions) {
    Map<List<String>, Optional<List<Integer>>> hashesByColumns = new HashMap<>();
    Set<Integer> positions = new HashSet<>();
    for (int position = 0; position < snapshot.segments().size(); position++) {
      HashShard shard = snapshot.segments().get(position).getShard();
      if (shard.getColumnsCount() > 0
          && hashesByColumns
              .computeIfAbsent(shard.getColumnsList(), by -> hashes(by, snapshot, mentions))
              .filter(hashes -> hashes.stream().noneMatch(hash -> holds(shard, hash)))
              .isPresent()) {
        positions.add(position);
      }
    }
    return positions;
  }

  private static boolean holds(HashShard shard, int hash) {
    return ShardHash.shardOf(hash, shard.getCount()) == shard.getIndex();
  }

  /** The hashes of all rows that the query can use, unless it leaves one of the columns open. */
  private static Optional<List<Integer>> hashes(
      List<String> columns, Snapshot snapshot, List<EqualityFilters> mentions) {
    List<ColumnVector> vectors =
        columns.stream().map(name -> new ColumnVector(Column.of(name, DataType.STRING))).toList();
    for (EqualityFilters pins : mentions) {
      List<List<String>> choices = new ArrayList<>();
      long combinations = 1;
      for (String column : columns) {
        List<String> texts = pinnedTexts(column, snapshot, pins);
        combinations *= texts.size();
        if (combinations == 0 || combinations > MAX_COMBINATIONS) {
          return Optional.empty();
        }
        choices.add(texts);
      }
      for (List<String> row : Lists.cartesianProduct(choices)) {
        for (int column = 0; column < row.size(); column++) {
          vectors.get(column).addString(row.get(column));
        }
      }
    }
    return Optional.of(Ints.asList(new ShardHash().hashes(vectors)));
  }

  /** None, unless each literal is of the column's own kind, so that no cast comes into it. */
  private static List<String> pinnedTexts(String column, Snapshot snapshot, EqualityFilters pins) {
    List<TableView.Column> alike =
        snapshot.columns().stream().filter(each -> each.name().equalsIgnoreCase(column)).toList();
    String type = alike.size() == 1 ? alike.get(0).type() : "";
    List<String> texts = new ArrayList<>();
    for (String literal : pins.literals().getOrDefault(Ascii.toLowerCase(column), List.of())) {
      if (type.equals("VARCHAR") && literal.startsWith("'") && literal.endsWith("'")) {
        texts.add(literal.substring(1, literal.length() - 1).replace("''", "'"));
      } else if (type.matches("INTEGER|BIGINT") && literal.matches("-?\\d{1,18}")) {
        texts.add(Long.toString(Long.parseLong(literal)));
      } else {
        return List.of();
      }
    }
    return texts;
  }
}
