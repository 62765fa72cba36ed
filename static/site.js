// What every page has: the theme switch, dialogs, copy buttons, drafts and live parts.
import "./drafts.js";
import "./live.js";

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const announceTheme = () => document.dispatchEvent(new Event("theme"));
prefersDark.addEventListener("change", announceTheme);

// htmx itself waits for the page's last script, and a dialog opened before that would stay empty.
document.querySelectorAll("[data-opens]").forEach((button) => htmx.process(button));

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { opens, closes, copies, themeSwitch } = button.dataset;
  if (opens) document.getElementById(opens).showModal();
  if (closes !== undefined) button.closest("dialog").close();
  if (themeSwitch !== undefined) {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches;
    localStorage[`theme${root.dataset.labPath}`] = root.dataset.theme = dark ? "light" : "dark";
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

// The second click of a double click may fall on the next page, or on a dialog that the first has opened.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form?.method === "post") event.preventDefault();
});

// A page that the browser kept whole would repeat its last form, and get the old answer.
addEventListener("pageshow", ({ persisted }) => persisted && document.querySelector("form[method=post]") && location.reload());

// A refused form comes back as the answer to a POST, which Back or a reload would ask to send again.
// After this they fetch the form, and its draft fills it in.
const postsHere = (form) => new URL(form.getAttribute("action") ?? "", location).pathname === location.pathname;
if (document.body.dataset.method === "POST" && [...document.querySelectorAll("form[method=post]")].some(postsHere)) {
  history.replaceState(null, "", location.href);
}

// Unlike maxlength, this cuts nothing off what is pasted.
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.longest) return;
  const [length, longest] = [[...target.value].length, Number(target.dataset.longest)];
  target.setCustomValidity(length > longest ? `This has ${length.toLocaleString("en")} characters, and the limit is ${longest.toLocaleString("en")}.` : "");
});
