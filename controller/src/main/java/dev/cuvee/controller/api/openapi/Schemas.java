package dev.cuvee.controller.api.openapi;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.google.common.base.Splitter;
import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.primitives.Primitives;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns written types and records into JSON schemas. A type is written as {@code string}, {@code
 * int}, {@code long}, {@code number}, {@code boolean}, {@code file}, {@code any} or a name, or as:
 *
 * <ul>
 *   <li>{@code T[]}, a list, and <code>T{}</code>, an object with any keys;
 *   <li>{@code T?}, which may be null;
 *   <li>{@code T,U}, either of two types;
 *   <li>{@code A|B}, one of these words.
 * </ul>
 */
final class Schemas {
  private static final TypeFactory JAVA = TypeFactory.defaultInstance();
  private static final Map<Class<?>, String> PLAIN =
      Map.of(
          String.class, "string",
          Integer.class, "int",
          Long.class, "long",
          Double.class, "number",
          BigDecimal.class, "number",
          Boolean.class, "boolean",
          JsonNode.class, "any");

  private final Map<String, Area.Type> types;
  private final BiMap<String, JavaType> records = HashBiMap.create();
  private final Map<String, ObjectNode> used = new TreeMap<>();

  Schemas(Map<String, Area.Type> types) {
    this.types = types;
    types.forEach(
        (name, type) -> {
          if (!type.record().isEmpty()) {
            String whole = type.record().replaceAll("(^|<)(?!dev\\.)", "$1dev.cuvee.controller.");
            records.put(name, JAVA.constructFromCanonical(whole));
          }
        });
  }

  /** The named schemas that have been referred to so far. */
  Map<String, ObjectNode> components() {
    return used;
  }

  ObjectNode of(String type) {
    if (type.contains(",")) {
      ObjectNode either = node();
      Splitter.on(',').split(type).forEach(each -> either.withArrayProperty("anyOf").add(of(each)));
      return either;
    } else if (type.endsWith("?")) {
      return orNull(of(type.substring(0, type.length() - 1)));
    } else if (type.endsWith("[]")) {
      return typed("array").set("items", of(type.substring(0, type.length() - 2)));
    } else if (type.endsWith("{}")) {
      return typed("object").set("additionalProperties", of(type.substring(0, type.length() - 2)));
    } else if (type.contains("|")) {
      ObjectNode words = typed("string");
      Splitter.on('|').omitEmptyStrings().split(type).forEach(words.putArray("enum")::add);
      return words;
    }
    return switch (type) {
      case "any" -> node();
      case "string", "number", "boolean" -> typed(type);
      case "int" -> typed("integer").put("format", "int32");
      case "long" -> typed("integer").put("format", "int64");
      case "file" -> typed("string").put("format", "binary");
      default -> reference(type);
    };
  }

  private ObjectNode reference(String name) {
    if (!used.containsKey(name)) {
      ObjectNode schema = typed("object");
      used.put(name, schema);
      JavaType record = records.get(name);
      Area.Type type = types.get(name);
      checkArgument(record != null || type != null, "No type is named %s", name);
      if (record != null) {
        addComponents(schema, record);
      }
      if (type != null) {
        addWritten(schema, type);
      }
    }
    return node().put("$ref", "#/components/schemas/" + name);
  }

  private void addWritten(ObjectNode schema, Area.Type type) {
    describe(schema, type.about());
    type.notes().forEach((key, note) -> describe(property(schema, key), note));
    type.fields()
        .forEach(
            (key, text) -> {
              List<String> typeAndNote = Splitter.on(' ').limit(2).splitToList(text + " ");
              ObjectNode field = describe(of(typeAndNote.get(0)), typeAndNote.get(1).strip());
              add(schema, key.replace("?", ""), field, !key.endsWith("?"));
            });
    if (!type.others().isEmpty()) {
      schema.set("additionalProperties", of(type.others()));
    }
  }

  private static ObjectNode property(ObjectNode schema, String key) {
    return (ObjectNode) schema.required("properties").required(key);
  }

  private void addComponents(ObjectNode schema, JavaType record) {
    boolean omitsEmpty = record.getRawClass().isAnnotationPresent(JsonInclude.class);
    for (RecordComponent component : record.getRawClass().getRecordComponents()) {
      JavaType type = JAVA.resolveMemberType(component.getGenericType(), record.getBindings());
      if (component.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
        addComponents(schema, type);
      } else {
        boolean nullable = component.getAnnotatedType().isAnnotationPresent(Nullable.class);
        boolean canBeEmpty = nullable || type.isContainerType() || type.hasRawClass(String.class);
        ObjectNode field = of(written(type) + (nullable ? "?" : ""));
        add(schema, component.getName(), field, !(omitsEmpty && canBeEmpty));
      }
    }
  }

  private String written(JavaType type) {
    if (type.isContainerType()) {
      return written(type.getContentType()) + (type.isMapLikeType() ? "{}" : "[]");
    } else if (type.isEnumType()) {
      return Arrays.stream(type.getRawClass().getEnumConstants())
          .map(constant -> constant + "|")
          .filter(word -> !word.equals("UNRECOGNIZED|")) // Protobuf adds it.
          .collect(Collectors.joining());
    } else if (type.isRecordType()) {
      return nameOf(type);
    }
    String plain = PLAIN.get(Primitives.wrap(type.getRawClass()));
    if (plain == null) {
      throw new IllegalArgumentException("No schema is known for " + type);
    }
    return plain;
  }

  /** A record that no area names goes by its own name. */
  private String nameOf(JavaType record) {
    String name = records.inverse().get(record);
    if (name == null) {
      name = record.getRawClass().getSimpleName();
      checkArgument(
          !records.containsKey(name) && !types.containsKey(name),
          "Two types are named %s; give %s another name under an area's types",
          name,
          record.toCanonical());
      records.put(name, record);
    }
    return name;
  }

  private static void add(ObjectNode schema, String key, ObjectNode field, boolean required) {
    schema.withObjectProperty("properties").set(key, field);
    if (required) {
      schema.withArrayProperty("required").add(key);
    }
  }

  private static ObjectNode orNull(ObjectNode schema) {
    if (schema.has("$ref") || schema.has("enum")) {
      ObjectNode either = node();
      either.putArray("anyOf").add(schema).add(typed("null"));
      return either;
    }
    if (schema.has("type")) {
      ArrayNode both = schema.arrayNode().add(schema.get("type")).add("null");
      schema.set("type", both);
    }
    return schema;
  }

  static ObjectNode describe(ObjectNode node, String about) {
    return about.isEmpty() ? node : node.put("description", about);
  }

  private static ObjectNode typed(String type) {
    return node().put("type", type);
  }

  private static ObjectNode node() {
    return JsonNodeFactory.instance.objectNode();
  }
}
