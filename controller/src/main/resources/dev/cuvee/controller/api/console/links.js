// The whole state of a page is in its address, so that a link to it can be shared.

import { path, withQuery } from "./api.js";
import { h } from "./dom.js";

export const tableLink = (table, query = {}) => withQuery(path`#/tables/${table}`, query);
export const taskLink = (task) => path`#/tasks/${task}`;

/** A generated name is cut to its type and the start of its UUID. */
export const taskTitle = (task) => task.replace(/^Task_(\w+)_([0-9a-f]{8})-[0-9a-f-]{27}_\d+$/, "$1 $2");
export const taskAnchor = (task) => h("a.name", { href: taskLink(task), title: task }, taskTitle(task));

/** #/tables/sales?segment=a has the section "tables", the name "sales" and a query. */
export function place() {
  const { pathname, searchParams } = new URL(`cuvee:/${location.hash.replace(/^#\/*/, "")}`);
  const [, section, name = ""] = pathname.split("/");
  // This decoding passes over a stray %, where decodeURIComponent would throw.
  const decoded = new URLSearchParams(`name=${name.replaceAll("+", "%2B")}`).get("name");
  return { section: section || "tables", name: decoded, query: Object.fromEntries(searchParams) };
}

/** The page number that a parameter gives, whatever was typed there. */
export const pageIn = (text) => (/^[1-9]\d{0,8}$/.test(text) ? Number(text) : 1);

/** This page's address, with some parameters changed. */
export const linkWith = (changes) => withQuery(location.hash.split("?")[0] || "#/", { ...place().query, ...changes });

/** For changes as small as a keystroke, which the back button should pass over. */
export const remember = (changes) => history.replaceState(null, "", linkWith(changes));
