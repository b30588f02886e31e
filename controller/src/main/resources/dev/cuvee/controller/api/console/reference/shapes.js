// Shows a JSON schema as a tree of keys.

import { h } from "../dom.js";

/** Of Markdown, descriptions use only backticks. */
export const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

const nameIn = (reference) => reference.split("/").pop();

export function typeName(schema) {
  if (schema.$ref) return nameIn(schema.$ref);
  if (schema.anyOf) return schema.anyOf.map(typeName).join(" or ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.format === "binary") return "file";
  if (schema.items) return `list of ${typeName(schema.items)}`;
  if (Object.keys(schema.additionalProperties ?? {}).length > 0) return `map of ${typeName(schema.additionalProperties)}`;
  return [schema.type ?? "any"].flat().join(" or ");
}

/** The object with named keys that a schema is, or is a list or map of. */
function objectIn(schema, schemas) {
  if (!schema || schema.properties) return schema;
  return objectIn(schema.$ref ? schemas[nameIn(schema.$ref)] : schema.items ?? schema.additionalProperties ?? schema.anyOf?.[0], schemas);
}

export function shape(schema, schemas, label, isOpen = true) {
  const line = [label && h("code", label), " ", h("span.type", typeName(schema)), " ", prose(schema.description)];
  const object = objectIn(schema, schemas);
  if (!object) return h("div.key", line);
  return h("details.key", { open: isOpen },
    h("summary", line),
    object.description && h("div.key.muted", prose(object.description)),
    Object.entries(object.properties).map(([key, value]) =>
      shape(value, schemas, object.required?.includes(key) ? key : `${key}?`, false)));
}
