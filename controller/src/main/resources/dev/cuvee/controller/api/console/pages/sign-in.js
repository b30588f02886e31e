import { get, session } from "../api.js";
import { h, patch } from "../dom.js";
import { notice } from "../parts.js";

export function signInPage(element) {
  const user = h("input", { name: "user", autocomplete: "username", autocapitalize: "none" });
  const secret = h("input", { name: "secret", type: "password", autocomplete: "current-password", required: true });
  const problem = h("div", { role: "alert" });

  async function onsubmit(event) {
    event.preventDefault();
    session.signIn(user.value.trim(), secret.value);
    try {
      await get("overview");
      dispatchEvent(new Event("signedin"));
    } catch (error) {
      session.signOut();
      patch(problem, notice("bad", error.message));
    }
  }

  session.signOut();
  element.append(h("form.card.stack.sign-in", { onsubmit },
    h("h1", "Sign in"),
    h("p.muted", "Give a user and its password, or a token alone. They are kept until this tab is closed."),
    h("label", "User", user),
    h("label", "Password or token", secret),
    problem,
    h("button.primary", "Sign in")));
  user.focus();
  return { refresh() {} };
}
