// Keeps the parts of a page that are marked data-live="SECONDS" as the server would now draw them.

const parts = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-live]")]);
const banner = /** @type {HTMLElement} */ (document.getElementById("stale"));
const patience = 45_000;

let timer = 0;
let lastCurrent = new Date();
/** @type {XMLHttpRequest | undefined} */
let request;

/** Starts the updates, which rest while the page cannot be seen. */
export function keepCurrent() {
  if (parts.length === 0) return;
  document.addEventListener("visibilitychange", refresh);
  schedule();
}

function schedule() {
  timer = setTimeout(refresh, 1000 * Number(parts[0].dataset.live));
}

/** Fetches the page now, in place of any fetch that is under way. */
export function refresh() {
  clearTimeout(timer);
  request?.abort();
  if (document.hidden) return;
  // Unlike fetch, this parses the page itself, so the policy can forbid every way from text to markup.
  const own = (request = new XMLHttpRequest());
  own.open("GET", location.href);
  own.responseType = "document";
  own.timeout = patience;
  own.onload = own.onerror = own.ontimeout = () => {
    show(own.status, own.responseXML);
    schedule();
  };
  own.send();
}

/**
 * @param {number} status
 * @param {Document | null} page
 */
function show(status, page) {
  let trouble = "";
  if (status === 200 && page) {
    lastCurrent = new Date();
    for (const part of parts) {
      const fresh = page.getElementById(part.id);
      if (fresh) morph(part, fresh);
    }
  } else {
    const reason = page?.querySelector("h1")?.textContent ?? "The console does not answer";
    trouble = `${reason}. This page is as it was at ${lastCurrent.toLocaleTimeString()}.`;
  }
  if (banner.textContent !== trouble) banner.textContent = trouble;
}

/**
 * Makes a node equal to another, and touches only what differs, so that focus and selection stay.
 * @param {Node} node
 * @param {Node} fresh
 */
function morph(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (!(node instanceof Element && fresh instanceof Element)) {
    node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) node.setAttribute(name, value);

  const focused = document.activeElement;
  const wanted = new Set([...fresh.children].map((child) => child.id));
  const named = new Map([...node.children].filter((child) => child.id).map((child) => [child.id, child]));
  for (const [id, child] of named) {
    if (!wanted.has(id)) child.remove();
  }
  [...fresh.childNodes].forEach((child, i) => {
    const there = node.childNodes[i];
    const twin = idOf(child) ? named.get(idOf(child)) : there && !idOf(there) && there.nodeName === child.nodeName && there;
    if (twin) morph(twin, child);
    if (twin !== there || !twin) node.insertBefore(twin || child.cloneNode(true), there ?? null);
  });
  while (node.childNodes.length > fresh.childNodes.length) node.lastChild?.remove();
  // A row loses the focus when it moves.
  if (focused instanceof HTMLElement && focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}
