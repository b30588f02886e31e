package dev.cuvee.ingest.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import com.google.common.base.CharMatcher;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Values;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Walks one file's tokens, and hands each object over as a row. */
final class JsonRecords {
  private static final int SHORT_NAME_CHARS = 64;

  private final InputFile file;
  private final JsonParser json;
  private final RowSink rows;
  private final RowBudget budget;
  private final Limit longNamesLimit;
  private final Set<String> longNames = new HashSet<>();
  private final Map<String, Key> keys = new HashMap<>();
  private final Map<Integer, LastUse> uses = new HashMap<>();
  private final Map<String, Boolean> takenApart = new HashMap<>();
  private long longNameChars;
  private long record;
  private final Key start = new Key("", ColumnMatcher.NONE, new LastUse());

  /** Several spellings of a name share one column, and so one {@code use}. */
  private static final class Key {
    final SerializedString name;
    final int column;
    final LastUse use;

    /**
     * The key that came after it last time. The parser checks a guess faster than it looks one up.
     */
    @Nullable Key next;

    Key(String name, int column, LastUse use) {
      this.name = new SerializedString(name);
      this.column = column;
      this.use = use;
    }
  }

  /** The last record that filled a column, and by which key. It shows a column filled twice. */
  private static final class LastUse {
    long record;
    String key = "";
  }

  JsonRecords(InputFile file, JsonParser json, RowSink rows, LoadLimits limits) {
    this.file = file;
    this.json = json;
    this.rows = rows;
    this.budget = new RowBudget(limits.row());
    this.longNamesLimit = limits.row().cellChars();
  }

  void readAll() throws IOException {
    if (json.nextToken() == null) {
      throw file.refusal("the file is empty");
    }
    do {
      if (json.currentToken() == JsonToken.START_ARRAY) {
        while (!rows.hasEnough() && json.nextToken() != JsonToken.END_ARRAY) {
          readRecord();
        }
      } else {
        readRecord();
      }
    } while (!rows.hasEnough() && json.nextToken() != null);
  }

  private void readRecord() throws IOException {
    long line = json.currentTokenLocation().getLineNr();
    record++;
    budget.reset();
    if (json.currentToken() != JsonToken.START_OBJECT) {
      skip();
      rows.reject("a row must be a JSON object, such as {\"name\": 1}");
    } else {
      if (!readFields()) {
        return;
      }
    }
    rows.endRow(line, record);
  }

  /** False if the object is empty. */
  private boolean readFields() throws IOException {
    boolean hasFields = false;
    for (Key last = start; ; hasFields = true) {
      Key guess = last.next;
      if (guess != null && json.nextFieldName(guess.name)) {
        readValue(guess, json.nextToken());
        last = guess;
      } else if ((guess == null ? json.nextToken() : json.currentToken()) == JsonToken.FIELD_NAME) {
        String name = json.currentName();
        countName(name);
        readField(name);
        // A key whose object is taken apart is never guessed. Nor is one that is not ASCII, which
        // may be half a character.
        last.next =
            isTakenApart(name) || !CharMatcher.ascii().matchesAllOf(name) ? null : keys.get(name);
        last = last.next == null ? last : last.next;
      } else {
        return hasFields;
      }
    }
  }

  private void readField(String name) throws IOException {
    JsonToken token = json.nextToken();
    if ((token == JsonToken.START_OBJECT || token == JsonToken.VALUE_NULL) && isTakenApart(name)) {
      for (String field; token == JsonToken.START_OBJECT && (field = nextName()) != null; ) {
        readField(name + "." + field);
      }
      return;
    }
    readValue(key(name), token);
  }

  private void readValue(Key key, JsonToken token) throws IOException {
    String name = key.name.getValue();
    if (key.column == ColumnMatcher.NONE || token == JsonToken.VALUE_NULL) {
      skip();
      return;
    }
    if (key.use.record == record) {
      rows.reject(ColumnMatcher.clash(key.use.key, name));
      skip();
      return;
    }
    key.use.record = record;
    key.use.key = name;
    if (token.isNumeric()) {
      char[] text = json.getTextCharacters();
      rows.setNumeral(
          key.column, text, json.getTextOffset(), json.getTextOffset() + json.getTextLength());
    } else if (token == JsonToken.VALUE_STRING) {
      char[] text = json.getTextCharacters();
      budget.addChars(json.getTextLength());
      rows.setText(
          key.column, text, json.getTextOffset(), json.getTextOffset() + json.getTextLength());
    } else {
      rows.setValue(key.column, Objects.requireNonNull(value()));
    }
  }

  private boolean isTakenApart(String name) {
    Boolean known = takenApart.get(name);
    if (known == null) {
      checkKeyCount(takenApart.size());
      known = rows.takesApart(name, false);
      takenApart.put(name, known);
    }
    return known;
  }

  private static void checkKeyCount(int count) {
    if (count == LoadLimits.COLUMNS) {
      throw new BadValueException("is over the limit of " + LoadLimits.COLUMNS + " different keys");
    }
  }

  private @Nullable String nextName() throws IOException {
    String name = json.nextFieldName();
    if (name != null) {
      countName(name);
    }
    return name;
  }

  /** Limits the text of long keys, since the parser caches tens of thousands of keys. */
  private void countName(String name) {
    if (name.length() > SHORT_NAME_CHARS && longNames.add(name)) {
      longNameChars += name.length();
      if (longNameChars > longNamesLimit.max()) {
        throw longNamesLimit.exceeded("the text of the file's different long keys", "");
      }
    }
  }

  /** Passes over the current value. */
  private void skip() throws IOException {
    for (int depth = json.currentToken().isStructStart() ? 1 : 0; depth > 0; ) {
      JsonToken token = json.nextToken();
      if (token == JsonToken.FIELD_NAME) {
        countName(json.currentName());
      }
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
    }
  }

  private Key key(String name) {
    Key key = keys.get(name);
    if (key == null) {
      checkKeyCount(keys.size());
      int column = rows.bindKey(name);
      key = new Key(name, column, uses.computeIfAbsent(column, unused -> new LastUse()));
      keys.put(name, key);
    }
    return key;
  }

  private @Nullable Object value() throws IOException {
    return switch (json.currentToken()) {
      case START_ARRAY -> list();
      case START_OBJECT -> map();
      case VALUE_NULL -> null;
      case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number();
      default -> counted(json.getText());
    };
  }

  private Object number() throws IOException {
    budget.addChars(json.getTextLength());
    return json.isNaN() ? (Object) json.getDoubleValue() : Values.narrow(json.getDecimalValue());
  }

  private String counted(String text) {
    budget.addChars(text.length());
    return text;
  }

  private List<@Nullable Object> list() throws IOException {
    List<@Nullable Object> list = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      budget.addNestedValues(1);
      list.add(value());
    }
    return list;
  }

  private Map<String, @Nullable Object> map() throws IOException {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (String name; (name = nextName()) != null; ) {
      budget.addNestedValues(1);
      json.nextToken();
      if (map.put(counted(name), value()) != null) {
        rows.reject("an object has the key " + Excerpts.of(name) + " twice");
      }
    }
    return map;
  }
}
