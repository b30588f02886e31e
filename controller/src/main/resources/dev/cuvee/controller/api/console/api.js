// Calls to the controller, with the credentials that this tab has signed in with.

const CREDENTIALS = "cuvee.authorization";
/** A controller may hold a request for 10 s during an election. */
const PATIENCE_MS = 20_000;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A status of 0 means that nothing answered. */
export class ApiError extends Error {
  constructor(status, body) {
    super(body?.error ?? (status === 0 ? "The controller does not answer." : `The controller answered ${status}.`));
    this.status = status;
    this.body = body;
  }
}

export const session = {
  /** False for a user who may only read. */
  mayChange: true,
  isSignedIn: () => sessionStorage.getItem(CREDENTIALS) !== null,
  signOut: () => sessionStorage.removeItem(CREDENTIALS),
  /** Without a user, the secret is a token. */
  signIn(user, secret) {
    const bytes = new TextEncoder().encode(`${user}:${secret}`);
    const header = user ? `Basic ${btoa(String.fromCodePoint(...bytes))}` : `Bearer ${secret.replace(/[^!-~]/g, "")}`;
    sessionStorage.setItem(CREDENTIALS, header);
  },
};

/** path`tables/${name}` escapes each value. Paths are relative, so a proxy may add a prefix. */
export const path = (texts, ...values) => String.raw({ raw: texts }, ...values.map(encodeURIComponent));

/** Leaves out the parameters that have no value. */
export function withQuery(address, query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null && value !== "");
  return given.length === 0 ? address : `${address}?${new URLSearchParams(given)}`;
}

export function callHeaders() {
  const headers = { "X-Requested-With": "fetch" };
  if (session.isSignedIn()) headers.Authorization = sessionStorage.getItem(CREDENTIALS);
  return headers;
}

export const get = (address, query) => send("GET", address, { query, signal: AbortSignal.timeout(PATIENCE_MS) });

/** With `exact`, numbers arrive as the text that was sent, as a double would round 64 bits. */
export async function send(method, address, { query = {}, body, exact = false, signal } = {}) {
  const headers = callHeaders();
  if (body) headers["Content-Type"] = "application/json";
  let response, text;
  try {
    response = await fetch(withQuery(address, query), { method, headers, body: JSON.stringify(body), signal, cache: "no-store" });
    text = await response.text();
  } catch {
    throw new ApiError(0);
  }
  if (!response.ok) {
    throw new ApiError(response.status, response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null);
  }
  return JSON.parse(exact ? text.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : `"${token}"`)) : text);
}
