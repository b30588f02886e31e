// Shows the page that the address names, and keeps it fresh.
//
// A page is a function (element, name) that returns {refresh(query), close?, everyMs?}.

import { get, session } from "./api.js";
import { h, patch } from "./dom.js";
import { showHeader } from "./header.js";
import { place } from "./links.js";
import { minionsPage } from "./pages/minions.js";
import { quarantinePage } from "./pages/quarantine.js";
import { signInPage } from "./pages/sign-in.js";
import { sqlPage } from "./pages/sql.js";
import { tablePage } from "./pages/table.js";
import { tablesPage } from "./pages/tables.js";
import { taskPage } from "./pages/task.js";
import { tasksPage } from "./pages/tasks.js";
import { empty, notice } from "./parts.js";

const POLL_MS = 1000;
/** A refresh is followed by a rest this many times as long, to spare a busy controller. */
const REST_FACTOR = 3;
const LONGEST_REST_MS = 10_000;
const PAGES = new Map([
  ["tables", tablesPage], ["tables/", tablePage], ["tasks", tasksPage], ["tasks/", taskPage],
  ["minions", minionsPage], ["quarantine", quarantinePage], ["sql", sqlPage],
]);

const main = document.getElementById("page");
let shown = null;

function missingPage(element, what) {
  patch(element, empty("Not found", h("p", what), h("a.button", { href: "#/tables" }, "All tables")));
  return { refresh() {} };
}

function open(page, name) {
  const first = shown === null;
  if (shown) {
    clearTimeout(shown.timer);
    shown.close?.();
  }
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  const element = h("div.stack");
  main.replaceChildren(element);
  // As after loading a page, the keyboard starts at the top of the new content.
  if (!first) main.focus({ preventScroll: true });
  scrollTo(0, 0);
  shown = { everyMs: POLL_MS, ...page(element, name), page, name };
}

function navigate() {
  const { section, name } = place();
  const page = PAGES.get(name ? `${section}/` : section) ?? missingPage;
  const argument = page === missingPage ? "The console has no such page." : name;
  if (shown?.page !== page || shown.name !== argument) open(page, argument);
  document.title = `${name || section} · Cuvée`;
  refresh();
}

/** A page has one refresh under way at most, so answers cannot overtake each other. */
async function refresh() {
  const page = shown;
  clearTimeout(page.timer);
  if (page.page === signInPage) return;
  page.isStale = true;
  if (page.isRefreshing) return;
  page.isRefreshing = true;
  let restMs;
  while (page.isStale && page === shown) {
    page.isStale = false;
    const startMs = performance.now();
    await load(page);
    restMs = Math.min(LONGEST_REST_MS, Math.max(page.everyMs, REST_FACTOR * (performance.now() - startMs)));
  }
  page.isRefreshing = false;
  if (page === shown && !document.hidden) page.timer = setTimeout(refresh, restMs);
}

async function load(page) {
  try {
    const status = await get("overview");
    session.mayChange = status.mayChange;
    showHeader(status);
    await page.refresh(place().query);
    showTrouble(null, status.warning);
  } catch (error) {
    if (error.status === undefined) console.error(error);
    if (page !== shown) return;
    showTrouble(error.status === 401 || error.status === 404 ? null : error);
    if (error.status === 404) open(missingPage, error.message);
    if (error.status === 401) {
      open(signInPage, "");
      showHeader(null);
    }
  }
}

function showTrouble(error, warning) {
  const advice = {
    0: "Is it still running? What you see may be out of date. The console keeps trying.",
    503: "Check ZooKeeper if this lasts. The console keeps trying.",
  };
  main.classList.toggle("stale", error !== null);
  patch(document.getElementById("trouble"), 
    error && notice("bad", h("span", h("strong", error.message), " ", advice[error.status])),
    warning && notice("warn", h("span", warning)));
}

addEventListener("hashchange", navigate);
addEventListener("signedin", navigate);
addEventListener("changed", refresh);
document.addEventListener("visibilitychange", refresh);
showHeader(null);
navigate();
