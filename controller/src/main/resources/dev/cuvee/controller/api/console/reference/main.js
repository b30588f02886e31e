// Lists the calls of openapi.json by tag. An address such as api#listTables opens one.

import "../header.js"; // It applies the theme.
import { get } from "../api.js";
import { h } from "../dom.js";
import { badge, card, heading, notice } from "../parts.js";
import { prose, shape } from "./shapes.js";
import { trial } from "./trial.js";

const TONES = { GET: "busy", HEAD: "busy", POST: "good", PUT: "warn", DELETE: "bad" };

const callsOf = (description) =>
  Object.entries(description.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, call]) => ({ parameters: [], ...call, path, method: method.toUpperCase() })));

function explanation(call, schemas) {
  const shapeOf = (content = {}) =>
    Object.entries(content).map(([type, { schema }]) => shape(schema, schemas, type === "application/json" ? "" : type));
  return h("div.stack",
    call.description && h("p", prose(call.description)),
    call.requestBody && [h("h3", call.requestBody.required ? "Body" : "Body (optional)"), shapeOf(call.requestBody.content)],
    h("h3", "Answers"),
    h("dl.statuses", Object.entries(call.responses).map(([status, { description, content }]) => [
      h("dt", badge(status < 400 ? "good" : "quiet", status)),
      h("dd", prose(description), status === "200" && shapeOf(content)),
    ])));
}

function entry(call, schemas) {
  function ontoggle({ currentTarget: details }) {
    if (details.children.length === 1) details.append(h("div.sides", explanation(call, schemas), trial(call)));
    if (details.open) history.replaceState(null, "", `#${call.operationId}`);
  }
  return h("details.call", { id: call.operationId, ontoggle },
    h("summary",
      badge(TONES[call.method], call.method), h("code", call.path), h("span.muted", call.summary),
      call["x-rights"] === "admin" && badge("quiet", "admin")));
}

function narrow({ target }) {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const section of document.querySelectorAll("section")) {
    for (const call of section.querySelectorAll(".call")) {
      const text = `${section.firstChild.textContent} ${call.firstChild.textContent} ${call.id}`.toLowerCase();
      call.hidden = !words.every((word) => text.includes(word));
    }
    section.hidden = section.querySelector(".call:not([hidden])") === null;
  }
  document.getElementById("no-match").hidden = document.querySelector("section:not([hidden])") !== null;
}

function openLinked() {
  const linked = document.getElementById(location.hash.slice(1));
  if (!linked) return;
  linked.open = true;
  linked.scrollIntoView();
}

function show(description) {
  const calls = callsOf(description);
  return [
    heading("API", h("input", { type: "search", placeholder: `Find one of ${calls.length} calls`, "aria-label": "Find a call", oninput: narrow })),
    h("p.muted", prose(description.info.description)),
    h("p", { id: "no-match", hidden: true }, "No call has these words."),
    ...description.tags.map((tag) =>
      card(tag.name, h("p.muted", prose(tag.description)),
        calls.filter((call) => call.tags.includes(tag.name)).map((call) => entry(call, description.components.schemas)))),
  ];
}

document.getElementById("page").append(...await get("openapi.json").then(show, (error) => [notice("bad", error.message)]));
addEventListener("hashchange", openLinked);
openLinked();
