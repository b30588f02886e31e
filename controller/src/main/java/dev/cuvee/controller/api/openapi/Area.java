package dev.cuvee.controller.api.openapi;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One YAML resource: the calls under one tag. Its parameters and types serve all areas. An absent
 * text, list or map is empty. {@link Schemas} explains how a type is written.
 *
 * @param calls by method and path, such as {@code GET /tables}
 * @param parameters by a key that calls list; that of a path parameter is in braces
 */
record Area(
    String tag,
    String about,
    Map<String, Call> calls,
    Map<String, Parameter> parameters,
    Map<String, Type> types) {

  private static final ObjectMapper YAML =
      YAMLMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .withConfigOverride(String.class, type -> type.setSetterInfo(emptyIfAbsent()))
          .withConfigOverride(List.class, type -> type.setSetterInfo(emptyIfAbsent()))
          .withConfigOverride(Map.class, type -> type.setSetterInfo(emptyIfAbsent()))
          .build();

  /**
   * One operation.
   *
   * @param also the ids of other routes that do the same, by method and path
   * @param parameters those in the query and the headers
   * @param bodyAs the body's media type, unless it is JSON; likewise {@code answerAs}
   * @param example of the body, in place of its type's example
   * @param statuses the meanings of unusual statuses; an empty meaning removes a usual status
   * @param failures by status, the type of an answer that is not a plain error
   */
  record Call(
      String id,
      Map<String, String> also,
      String summary,
      String about,
      List<String> parameters,
      String body,
      String bodyAs,
      boolean bodyOptional,
      @Nullable JsonNode example,
      String answer,
      String answerAs,
      Map<Integer, String> statuses,
      Map<Integer, String> failures) {}

  /**
   * A parameter.
   *
   * @param name if it is not the key
   * @param type if it is not text
   * @param absent its default
   */
  record Parameter(
      String name,
      boolean header,
      boolean required,
      String type,
      String about,
      @Nullable JsonNode absent,
      @Nullable JsonNode example) {}

  /**
   * A named object, whose keys are those of a record or else its {@code fields}.
   *
   * @param record a class under the controller's package, such as {@code upkeep.undo.UndoReport}
   * @param notes on some of the record's keys
   * @param fields a type and then perhaps a note, by key; the key of an optional one ends in "?"
   * @param others the type of any further keys
   */
  record Type(
      String about,
      String record,
      Map<String, String> notes,
      Map<String, String> fields,
      String others,
      @Nullable JsonNode example) {}

  static Area read(String name) {
    try {
      return YAML.readValue(
          Resources.toByteArray(Resources.getResource(Area.class, name + ".yaml")), Area.class);
    } catch (IOException e) {
      throw new UncheckedIOException("Could not read " + name + ".yaml", e);
    }
  }

  private static JsonSetter.Value emptyIfAbsent() {
    return JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY);
  }
}
