package dev.cuvee.cli.output;

import java.io.IOException;
import java.io.Writer;

/**
 * Escapes the control characters that a terminal would act on, since names, cells and messages come
 * from other people. Only line feeds and tabs pass. It escapes as JSON does, so JSON stays valid.
 */
public final class EscapingWriter extends Writer {
  private final Writer target;

  public EscapingWriter(Writer target) {
    this.target = target;
  }

  /** Control characters, and those that reverse the order of the text after them. */
  static boolean isControl(int c) {
    return Character.isISOControl(c)
        || (c >= 0x202A && c <= 0x202E)
        || (c >= 0x2066 && c <= 0x2069);
  }

  static String escaped(int c) {
    return "\\u%04x".formatted(c);
  }

  @Override
  public void write(char[] text, int offset, int length) throws IOException {
    int start = offset;
    for (int i = offset; i < offset + length; i++) {
      if (isControl(text[i]) && text[i] != '\n' && text[i] != '\t') {
        target.write(text, start, i - start);
        target.write(escaped(text[i]));
        start = i + 1;
      }
    }
    target.write(text, start, offset + length - start);
  }

  @Override
  public void flush() throws IOException {
    target.flush();
  }

  @Override
  public void close() throws IOException {
    target.close();
  }
}
