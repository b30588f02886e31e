package dev.cuvee.ingest.csv;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.MalformedInputException;

/**
 * Gives the parser, which knows only doubled quotes, an escape character. Each escaped character
 * that means something to the parser passes through it as a Unicode noncharacter, and {@link
 * #restore} puts it back in the cell.
 */
final class EscapeReader extends Reader {
  private static final char FIRST_STAND_IN = '\uFDD0';
  private static final String LETTERS = "nrtbf";
  private static final String LETTER_MEANINGS = "\n\r\t\b\f";

  private final BufferedReader text;
  private final char escape;
  private final String escapable;

  EscapeReader(Reader text, char escape, char delimiter, char quote) {
    this.text = new BufferedReader(text);
    this.escape = escape;
    this.escapable = LETTER_MEANINGS + escape + delimiter + quote;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    int count = 0;
    for (int next; count < length && (next = text.read()) >= 0; count++) {
      if (isStandIn((char) next)) {
        throw new MalformedInputException(1);
      }
      into[offset + count] = next == escape ? readEscaped() : (char) next;
    }
    return count == 0 && length > 0 ? -1 : count;
  }

  /** Before any other character the escape is itself, so that {@code \N} can mark a null. */
  private char readEscaped() throws IOException {
    text.mark(1);
    int next = text.read();
    if (next < 0) {
      throw new EOFException("it ends with the escapeCharacter");
    }
    int position = Math.max(LETTERS.indexOf(next), escapable.indexOf(next));
    if (position < 0) {
      text.reset();
      return escape;
    }
    return (char) (FIRST_STAND_IN + position);
  }

  void restore(char[] cell, int from, int to) {
    for (int i = from; i < to; i++) {
      if (isStandIn(cell[i])) {
        cell[i] = escapable.charAt(cell[i] - FIRST_STAND_IN);
      }
    }
  }

  private boolean isStandIn(char c) {
    return c >= FIRST_STAND_IN && c < FIRST_STAND_IN + escapable.length();
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
