package dev.cuvee.iceberg.lake;

/** The addresses and locations that a catalog's client may use, whoever names them. */
public interface Reach {
  /** For a command that runs with its user's own rights. */
  Reach ANYWHERE =
      new Reach() {
        @Override
        public void checkAddress(String url) {}

        @Override
        public void checkLocation(String location, boolean hasOwnKeys) {}
      };

  /** Throws {@link dev.cuvee.format.InvalidInputException} to refuse a server. */
  void checkAddress(String url);

  /** Likewise for a file. Without its own keys, one in S3 is reached with this process's. */
  void checkLocation(String location, boolean hasOwnKeys);
}
