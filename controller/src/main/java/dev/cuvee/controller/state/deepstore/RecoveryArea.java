package dev.cuvee.controller.state.deepstore;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.List;

/**
 * The part of a deep store that rebuilds a lost catalog: its backups and journal in {@code
 * .catalog/}, and the files that a restore could not account for in {@code Unsettled.Segments/}.
 */
public interface RecoveryArea {
  /** The file appears whole or not at all, and is durable once this returns. */
  void write(String name, ByteString content) throws IOException;

  ByteString read(String name) throws IOException;

  /** May include the temporary files of interrupted writes, whose names have an extra suffix. */
  List<String> list() throws IOException;

  /** Does nothing if the file is absent. */
  void delete(String name) throws IOException;

  /** Moves a file, if it exists, from its table's folder to where retention never looks. */
  void setAside(String table, String file) throws IOException;

  /** Undoes {@link #setAside}. */
  void takeBack(String table, String file) throws IOException;

  List<String> listSetAside(String table) throws IOException;

  /** Whether any table's folder, or the trash, has a segment. */
  boolean holdsSegments() throws IOException;
}
