// The lines that open a table in other engines, through the Iceberg catalog.

import { get, path } from "../api.js";
import { h } from "../dom.js";
import { card, commands, notice } from "../parts.js";

/** Gives null if the catalog is switched off. */
export async function loadReaders(table) {
  try {
    return await get(path`iceberg/snippets/${table}`);
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

export function readersCard({ snippets, problem }) {
  const controller = new URL(".", location.href).href.replace(/\/$/, "");
  return card("Read it as an Iceberg table", h("div.stack.readers",
    problem && notice("warn", h("span", problem)),
    snippets.map(({ reader, tried, text }) =>
      h("details", h("summary", `${reader} (${tried})`), commands(text.replaceAll("CONTROLLER_URL", controller))))));
}
