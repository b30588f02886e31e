package dev.cuvee.benchmarks.pinot;

import java.util.List;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.recordtransformer.RecordTransformer;

/** Does what {@code eraseDimensionValues} asks, which in Pinot is the minion's part. */
record Eraser(List<FieldSpec> dimensions) implements RecordTransformer {
  @Override
  public void transform(GenericRow row) {
    for (FieldSpec dimension : dimensions) {
      row.putValue(dimension.getName(), dimension.getDefaultNullValue());
    }
  }
}
