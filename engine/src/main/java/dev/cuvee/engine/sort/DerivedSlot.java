package dev.cuvee.engine.sort;

import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.StoredRowGroup;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A count or, with a sum, an average: a metric that a rollup works out from its helpers at the end.
 */
record DerivedSlot(Bits count, @Nullable Bits sum) implements Slot {
  @Override
  public void pack(StoredRowGroup group, ColumnVector scratch, Rows rows, int firstRow) {}

  @Override
  public void unpack(Rows rows, int from, int to, ColumnVector vector) {
    for (int row = from; row < to; row++) {
      long counted = count.get(rows, row);
      if (sum == null) {
        addCount(counted, vector);
      } else if (counted == 0) {
        vector.addNull();
      } else {
        vector.addDouble(Double.longBitsToDouble(sum.get(rows, row)) / (double) counted);
      }
    }
  }

  private static void addCount(long counted, ColumnVector vector) {
    switch (vector.column().type()) {
      case DOUBLE -> vector.addDouble((double) counted);
      case BIG_DECIMAL -> vector.addDecimal(BigDecimal.valueOf(counted));
      default -> vector.addLong(counted);
    }
  }
}
