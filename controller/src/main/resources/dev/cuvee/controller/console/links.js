// The whole state of a page is in its address, so that a link to it can be shared.

import { path, withQuery } from "./api.js";

export const tableLink = (table, query = {}) => withQuery(path`#/tables/${table}`, query);
export const taskLink = (task) => path`#/tasks/${task}`;

/** #/tables/sales?segment=a has the section "tables", the name "sales" and a query. */
export function place() {
  const { pathname, searchParams } = new URL(`cuvee:/${location.hash.replace(/^#\/*/, "")}`);
  const [, section, name = ""] = pathname.split("/");
  // This decoding passes over a stray %, where decodeURIComponent would throw.
  const decoded = new URLSearchParams(`name=${name.replaceAll("+", "%2B")}`).get("name");
  return { section: section || "tables", name: decoded, query: Object.fromEntries(searchParams) };
}

/** This page's address, with some parameters changed. */
export const linkWith = (changes) => withQuery(location.hash.split("?")[0] || "#/", { ...place().query, ...changes });

/** For changes as small as a keystroke, which the back button should pass over. */
export const remember = (changes) => history.replaceState(null, "", linkWith(changes));
