// The parts of a page that are fetched apart: they outlast a cut, and never pass off old news as new.
const RETRY_MS = 2000;
const TIMEOUT_MS = 30_000; // A cut may leave a request hanging.
const AWAY = [0, 502, 503, 504, 507];
const [offline, signedOut] = ["offline", "signed-out"].map((id) => document.getElementById(id));
const retries = new WeakMap();

// A form's verdict, such as its estimate or score, is out of date from a keystroke until the answer to it.
const verdictOf = (element) => element.closest("form")?.querySelector("[data-verdict]");
let [edits, editsAsked] = [0, 0];
document.addEventListener("input", ({ target }) => {
  const verdict = verdictOf(target);
  if (!verdict) return;
  edits += 1;
  verdict.ariaBusy = "true";
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb === "get") detail.timeout = TIMEOUT_MS;
});

document.addEventListener("htmx:beforeRequest", (event) => {
  clearTimeout(retries.get(event.target));
  if (event.target.matches("[data-verdict]")) editsAsked = edits;
  if (document.hidden && event.target.id === "refresh") event.preventDefault();
});

/** The lab's own sign-in page, or that of a proxy in front of it, such as a JupyterHub. */
const isSignIn = ({ pathname }) => pathname === signedOut.dataset.signIn || !pathname.startsWith(`${document.documentElement.dataset.labPath}/`);

function retry({ target, detail }) {
  offline.hidden = false;
  const { verb, path } = detail.requestConfig;
  retries.set(target, setTimeout(() => target.isConnected && htmx.ajax(verb, path, { source: target }).catch(() => {}), RETRY_MS));
}
document.addEventListener("htmx:sendError", retry);
document.addEventListener("htmx:timeout", retry);

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { target, detail: { xhr } } = event;
  const isVerdict = target.matches("[data-verdict]");
  offline.hidden = true;
  if (AWAY.includes(xhr.status)) {
    event.preventDefault();
    retry(event);
  } else if ([403, 404].includes(xhr.status) || isSignIn(new URL(xhr.responseURL))) {
    // Deleted, revoked or signed out meanwhile: a whole page says so best, but not in the middle of typing.
    event.preventDefault();
    if (!isVerdict && !document.querySelector("dialog[open] :is(textarea, input):focus:read-write")) return location.reload();
    signedOut.querySelector("a").href = location.pathname + location.search;
    signedOut.hidden = false;
  } else if (isVerdict && editsAsked === edits) target.ariaBusy = null;
});

// A refusal is a whole page. Its cause goes where the part would have gone.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.isError) return;
  const cause = new DOMParser().parseFromString(detail.serverResponse, "text/html").querySelector("main [role=alert], main h1:not(:has(~ [role=alert]))");
  if (!cause) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent: cause.textContent });
  Object.assign(detail, { shouldSwap: true, serverResponse: notice.outerHTML });
});

/** JSON for a script, however long the lab is away. */
export async function fetchJson(address) {
  for (;;) {
    try {
      const answer = await fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      offline.hidden = !AWAY.includes(answer.status);
      if (offline.hidden) return answer.json();
    } catch {
      offline.hidden = false;
    }
    await new Promise((done) => setTimeout(done, RETRY_MS));
  }
}
