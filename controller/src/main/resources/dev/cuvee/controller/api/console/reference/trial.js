// The form from which one call is tried, and the answer that it gets.

import { callHeaders } from "../api.js";
import { h } from "../dom.js";
import { signInPage } from "../pages/sign-in.js";
import { badge, confirm, notice } from "../parts.js";
import { prose, typeName } from "./shapes.js";

const SHOWN_BYTES = 200_000;
const FORM = "multipart/form-data";
const JSON_TYPE = "application/json";
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]|\s+/g;

export function trial(call) {
  const fields = call.parameters.map(parameterField);
  const body = call.requestBody && bodyField(call.requestBody);
  const outcome = h("div.stack", { role: "status" });
  const button = h(call.method === "DELETE" ? "button.danger" : "button.primary", "Send");

  async function onsubmit(event) {
    event.preventDefault();
    if (button.disabled) return;
    const request = requestOf(call, fields, body?.read());
    if (call.method === "DELETE" && !(await confirm(`${call.summary}?`, "Send", h("code", `DELETE ${request.url}`)))) return;
    button.disabled = true;
    outcome.replaceChildren(h("pre.shown", { tabindex: 0 }, curl(request)));
    outcome.append(await send(request).catch((error) => notice("bad", `The call failed: ${error.message}`)));
    button.disabled = false;
  }

  return h("div.stack",
    h("form.stack", { onsubmit }, h("h3", "Try it on this cluster"), fields.map((field) => field.element), body?.element, h("div", button)),
    outcome);
}

function parameterField(parameter) {
  const { name, required, schema, example = "" } = parameter;
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  const input = choices
    ? h("select", { name, required }, ["", ...choices].map((choice) => h("option", choice)))
    // A browser would resolve "." and ".." to the path of another call.
    : h(schema.items ? "textarea" : "input", { name, required, pattern: parameter.in === "path" && "(?!\\.\\.?$).*", spellcheck: "false" });
  input.value = example;
  const facts = [schema.items ? "one on each line" : !choices && typeName(schema), required && "required", "default" in schema && `${schema.default} by default`];
  return {
    parameter,
    values: () => input.value.split("\n").filter((value) => value !== ""),
    element: h("label", h("span", h("code", name), " ", h("span.type", facts.filter(Boolean).join(", "))), input, h("small", prose(parameter.description))),
  };
}

/** `read` gives {type, content}, or nothing for an empty body. */
function bodyField({ required, content }) {
  const [[type, { example }]] = Object.entries(content);
  if (type === JSON_TYPE) {
    const text = JSON.stringify(example, null, 2);
    const input = h("textarea", { required, rows: Math.min(16, text.split("\n").length + 1), spellcheck: "false" }, text);
    return { element: h("label", "Body", input), read: () => input.value.trim() && { type, content: input.value } };
  }
  const input = h("input", { type: "file", required: !example });
  return {
    element: h("label", "File", input, example && [h("small", "Without one, this is sent:"), h("pre.shown", example.file)]),
    read: () => ({ type, content: input.files[0] ?? new File([example.file], "example.csv") }),
  };
}

function requestOf({ method, path }, fields, body) {
  const given = (place) =>
    fields.filter(({ parameter }) => parameter.in === place).flatMap(({ parameter, values }) => values().map((value) => [parameter.name, value]));
  const names = Object.fromEntries(given("path"));
  const url = new URL(`.${path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(names[name]))}`, location.href);
  url.search = new URLSearchParams(given("query"));
  const headers = Object.fromEntries(given("header"));
  if (body && body.type !== FORM) headers["Content-Type"] = body.type;
  return { method, url, headers, body };
}

/** It leaves out the credentials. */
function curl({ method, url, headers, body }) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const data = () => {
    if (body.type === JSON_TYPE) return `--data-raw ${quoted(body.content.replace(/\n\s*/g, " "))}`;
    const { name } = body.content;
    return body.type === FORM ? `-F ${quoted(`file=@"${name.replace(/["\\]/g, "\\$&")}"`)}` : `--data-binary ${quoted(`@${name}`)}`;
  };
  return [
    "curl", { GET: "", HEAD: "-I" }[method] ?? `-X ${method}`, quoted(url.href),
    ...Object.entries(headers).map(([name, value]) => `-H ${quoted(`${name}: ${value}`)}`), body && data(),
  ].filter(Boolean).join(" ");
}

async function send({ method, url, headers, body }) {
  const form = new FormData();
  if (body?.type === FORM) form.append("file", body.content);
  const began = performance.now();
  const response = await fetch(url, {
    method, headers: { ...callHeaders(), ...headers }, body: body?.type === FORM ? form : body?.content, cache: "no-store",
  });
  if (response.status === 401) return signIn();
  const content = await response.blob();
  const isShown = /json|^text\//.test(content.type) && content.size > 0;
  const isWhole = content.size <= (isShown ? SHOWN_BYTES : 0);
  const text = isShown && (await content.slice(0, SHOWN_BYTES).text());
  return h("div.stack",
    h("p.actions",
      badge(response.ok ? "good" : "bad", response.status),
      h("span.muted", `${content.size.toLocaleString("en")} bytes in ${Math.round(performance.now() - began)} ms`),
      !isWhole && h("button", { onclick: () => save(content, url) }, isShown ? "Save the whole answer" : "Save")),
    isShown && h("pre.shown", { tabindex: 0 }, content.type.includes("json") ? indented(text) : text));
}

function signIn() {
  const element = h("div");
  signInPage(element);
  addEventListener("signedin", () => element.replaceChildren(notice("good", "You are signed in. Send the call again.")), { once: true });
  return element;
}

function save(content, url) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: url.pathname.split("/").pop() }).click();
  URL.revokeObjectURL(href);
}

/** Parsing would round numbers of 64 bits, and fail on an answer that is cut short. */
function indented(json) {
  let depth = 0;
  const newLine = (step) => `\n${"  ".repeat((depth += step))}`;
  return json.replace(JSON_TOKEN, (token) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(depth > 0 ? -1 : 0) + token;
    if (token === ",") return token + newLine(0);
    return token === ":" ? ": " : token.trim();
  });
}
