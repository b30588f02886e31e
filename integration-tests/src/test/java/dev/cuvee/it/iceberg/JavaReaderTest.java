package dev.cuvee.it.iceberg;

/** Iceberg's Java client reads a folder. */
class JavaReaderTest extends ReaderCases {
  @Override
  boolean inS3() {
    return false;
  }

  @Override
  TableReader openReader() {
    return new JavaReader(catalog);
  }
}
