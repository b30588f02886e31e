package dev.cuvee.format.text;

/** Reads one value of a field from text, and adds it to the field's vector. */
public interface ValueParser {
  /**
   * Returns false if the text stands for no value, as NaN does.
   *
   * @throws BadValueException if it is no value of the field
   */
  boolean add(char[] text, int from, int to);
}
