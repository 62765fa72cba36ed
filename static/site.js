// What every page has: the theme switch, dialogs, copy buttons and live refresh.
const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const announceTheme = () => document.dispatchEvent(new Event("theme"));
prefersDark.addEventListener("change", announceTheme);

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { opens, closes, copies, themeSwitch } = button.dataset;
  if (opens) document.getElementById(opens).showModal();
  if (closes !== undefined) button.closest("dialog").close();
  if (themeSwitch !== undefined) {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches;
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
    announceTheme();
  }
  if (copies) {
    const input = document.getElementById(copies);
    input.select();
    // Browsers offer the clipboard only over HTTPS and on loopback.
    await navigator.clipboard?.writeText(input.value);
    button.textContent = navigator.clipboard ? "Copied" : "Press Ctrl-C";
  }
});

// A changed value no longer comes from where the default did.
document.addEventListener("input", ({ target }) => target.closest(".field")?.querySelector("[data-source]")?.remove());

document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && event.target.id === "refresh") event.preventDefault();
});
document.addEventListener("htmx:sendError", () => (document.getElementById("offline").hidden = false));
document.addEventListener("htmx:beforeOnLoad", ({ target, detail: { xhr } }) => {
  document.getElementById("offline").hidden = xhr.status < 500;
  // Deleted, revoked or signed out meanwhile: a whole page says so best.
  const gone = xhr.status === 404 || new URL(xhr.responseURL).pathname === "/sign-in/";
  if (gone && target.id !== "estimate") location.reload();
});
