// The bar at the top: sections, their counts, the theme and the user.

import { session } from "./api.js";
import { h, patch } from "./dom.js";
import { count } from "./format.js";
import { place } from "./links.js";
import { badge } from "./parts.js";

const THEME = "cuvee.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

const theme = () => localStorage.getItem(THEME) ?? (prefersDark.matches ? "dark" : "light");

function applyTheme() {
  document.documentElement.dataset.theme = theme();
  dispatchEvent(new Event("themed"));
}

function switchTheme() {
  localStorage.setItem(THEME, theme() === "dark" ? "light" : "dark");
  applyTheme();
}

function signOut() {
  session.signOut();
  location.reload();
}

/** The status is null until the controller has given one. */
export function showHeader(status) {
  const tab = (section, text, mark) =>
    h("a", { href: `#/${section}`, "aria-current": place().section === section && "page" }, text, mark);
  patch(document.getElementById("top"),
    h("button.skip", { onclick: () => document.getElementById("page").focus() }, "Skip to the content"),
    h("a.brand", { href: "#/tables" }, h("img", { src: "console/logo.svg", alt: "" }), "Cuvée"),
    h("nav", { "aria-label": "Sections" },
      tab("tables", "Tables"),
      tab("tasks", "Tasks", status?.openTasks > 0 && badge("busy", count(status.openTasks))),
      tab("minions", "Minions", status && badge(status.minions > 0 ? "quiet" : "bad", count(status.minions))),
      tab("quarantine", "Quarantine", status?.quarantined > 0 && badge("bad", count(status.quarantined))),
      tab("sql", "SQL"),
      h("a", { href: "api" }, "API")),
    h("div.actions",
      status?.mayChange === false && badge("warn", "Read-only"),
      status && session.isSignedIn() && h("button.plain", { onclick: signOut }, "Sign out"),
      h("button.plain", { onclick: switchTheme, "aria-label": "Switch between light and dark", title: "Light or dark" }, h("span.half-moon"))));
}

prefersDark.addEventListener("change", applyTheme);
applyTheme();
