// Every page works without this. It keeps pages current, and adds a few keys.
import { keepCurrent, refresh } from "./live.js";

/** How long typing has to pause before a search is sent, in milliseconds. */
const typingPause = 120;

/** @param {HTMLInputElement} input */
function searchAsTyped(input) {
  let timer = 0;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const url = new URL(location.href);
      url.searchParams.set("q", input.value);
      url.searchParams.delete("page");
      history.replaceState(null, "", url);
      refresh();
    }, typingPause);
  });
}

/**
 * "/" goes to the search, and the arrow keys from there through the clusters.
 * @param {HTMLInputElement} input
 */
function addKeys(input) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const stops = [input, .../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".fleet tbody a"))];
    const at = stops.findIndex((stop) => stop === document.activeElement);
    /** @type {HTMLElement | undefined} */
    let next;
    if (event.key === "/" && at !== 0) next = input;
    if (event.key === "ArrowDown" && at >= 0) next = stops[at + 1];
    if (event.key === "ArrowUp" && at > 0) next = stops[at - 1];
    if (next) {
      event.preventDefault();
      next.focus();
    }
  });
}

/**
 * The server refuses a plan that is not the form's. This says so sooner, and keeps a second click from being sent.
 * @param {HTMLFormElement} form
 */
function guardPlan(form) {
  form.addEventListener("input", () => {
    document.getElementById("preview")?.classList.add("outdated");
    document.getElementById("apply")?.setAttribute("disabled", "");
  });
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
  });
  // The page may come back from the browser's history, or its loading be stopped.
  addEventListener("pageshow", () => (form.ariaBusy = null));
  addEventListener("keydown", (event) => event.key === "Escape" && (form.ariaBusy = null));
}

const search = document.getElementById("search");
if (search instanceof HTMLInputElement) {
  searchAsTyped(search);
  addKeys(search);
}
const change = document.querySelector("form.change");
if (change instanceof HTMLFormElement) guardPlan(change);
keepCurrent();
