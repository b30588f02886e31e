package dev.cuvee.format;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.google.common.base.Preconditions;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * The JSON that Cuvée stores, or sends between its roles. Equal records give equal text. A record
 * is written only if each component has its key in a {@code JsonProperty}, so that renaming a
 * component cannot change stored data.
 */
public final class Json {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .addModule(new SimpleModule().setSerializerModifier(new RequireKeys()))
          .build();

  private static final class RequireKeys extends BeanSerializerModifier {
    @Override
    public JsonSerializer<?> modifySerializer(
        SerializationConfig config, BeanDescription type, JsonSerializer<?> serializer) {
      for (BeanPropertyDefinition property : type.findProperties()) {
        Preconditions.checkState(
            !type.isRecordType() || property.isExplicitlyNamed(),
            "%s needs a @JsonProperty on %s",
            type.getBeanClass(),
            property.getName());
      }
      return serializer;
    }
  }

  private Json() {}

  public static String write(Record value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a user's JSON. */
  public static JsonNode tree(String json) {
    try {
      return MAPPER.readTree(json);
    } catch (JsonProcessingException e) {
      throw new InvalidInputException("Malformed JSON: " + e.getOriginalMessage(), e);
    }
  }

  /** For instructions, where ignoring an unknown key could change the result. */
  public static <T extends Record> T readStrict(String json, Class<T> type) throws IOException {
    try {
      return MAPPER
          .readerFor(type)
          .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .readValue(json);
    } catch (UnrecognizedPropertyException e) {
      throw new IOException(
          "This release does not know '%s' in a %s; upgrade it to the controller's"
              .formatted(e.getPropertyName(), type.getSimpleName()));
    }
  }

  /** Ignores the keys that it does not know. */
  public static <T extends Record> T read(String json, Class<T> type) {
    try {
      return MAPPER.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
