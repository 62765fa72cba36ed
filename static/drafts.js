// What a member types in any form is kept in this browser until the lab has acted on it. Passwords never are.
// A form may ask for more: data-draft="until-left" has it again after Back, and data-draft="always" has it for good.
const { author, sentCookie } = document.body.dataset;
const { labPath } = document.documentElement.dataset; // A browser's stores are shared by all that is on a host.
const PREFIX = `draft${labPath} `;
const SENDING = `sending${labPath}`;
const MOST_DRAFTS = 30;
const TYPED = "textarea, select, input:is([type=text], [type=number], [type=datetime-local], [type=checkbox])";
const stores = [sessionStorage, localStorage]; // A tab's own draft comes before that of any other.

const fieldsOf = (form) => [...form.querySelectorAll(TYPED)].filter((field) => field.name && !field.readOnly);
const nameOf = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const hasFiles = (form) => [...form.querySelectorAll("[type=file]")].some((field) => field.files.length);
const addressOf = (form) => form.getAttribute("action") ?? location.pathname + location.search.replace(/^\?page=\d+$/, "");
const draftsIn = (store) => Object.keys(store).filter((key) => key.startsWith(PREFIX)).map((key) => JSON.parse(store[key]));
const newestFirst = (drafts) => drafts.sort((a, b) => b.time - a.time);
const find = (address) => JSON.parse(stores.map((store) => store.getItem(PREFIX + address)).find(Boolean) ?? null);
const forget = (address) => stores.forEach((store) => store.removeItem(PREFIX + address));

function servedValue(field) {
  if (field.type === "checkbox") return field.defaultChecked;
  return field.options ? (field.querySelector("[selected]") ?? field.options[0])?.value : field.defaultValue;
}

function store(draft) {
  try {
    stores.forEach((each) => each.setItem(PREFIX + draft.address, JSON.stringify(draft)));
    window.onbeforeunload = null;
  } catch {
    window.onbeforeunload = (event) => event.preventDefault(); // Too large to keep, so ask before it is lost.
  }
}

function save(form) {
  const [address, fields] = [addressOf(form), fieldsOf(form)];
  if (fields.every((field) => valueOf(field) === servedValue(field)) && !hasFiles(form)) return forget(address);
  const values = Object.fromEntries(fields.map((field) => [nameOf(field), valueOf(field)]));
  store({ address, author, values, time: Date.now(), hadFiles: hasFiles(form), isOpen: form.closest("dialog")?.open });
}

/** Fill in a form from its draft, and say so. */
function restore(form, { values, hadFiles, isOpen }) {
  const changed = fieldsOf(form).filter((field) => nameOf(field) in values && values[nameOf(field)] !== valueOf(field));
  if (!changed.length) return;
  for (const field of changed) {
    field[field.type === "checkbox" ? "checked" : "value"] = values[nameOf(field)];
    field.closest("details")?.setAttribute("open", "");
  }
  const notice = addNotice(form, "restored-draft");
  notice.querySelector("[data-files]").hidden = !hadFiles;
  notice.querySelector("button").addEventListener("click", () => {
    forget(addressOf(form));
    location.reload();
  });
  if (isOpen) form.closest("dialog").showModal();
  // What the page says of the form is about other values. It is asked for again as soon as htmx listens.
  form.querySelector("[data-verdict]")?.replaceChildren();
  addEventListener("DOMContentLoaded", () => changed.forEach((field) => field.dispatchEvent(new Event("input", { bubbles: true }))));
}

/** The same form may have been begun from another preset, link or agent. */
function offerOthers(form) {
  const isOther = ({ address, isSent }) => !isSent && address !== addressOf(form) && address.split("?")[0] === location.pathname;
  const others = newestFirst(draftsIn(localStorage).filter(isOther)).slice(0, 3);
  if (!others.length) return;
  const list = addNotice(form, "other-drafts");
  others.forEach(({ address, values }, place) => {
    list.append(place ? ", " : " ", Object.assign(document.createElement("a"), { href: address, textContent: values.name || "Unnamed" }));
  });
}

function addNotice(form, template) {
  const notice = document.getElementById(template).content.firstElementChild.cloneNode(true);
  form.before(notice);
  return notice;
}

/** Whether the form that led to this page was acted on. The lab says so with a cookie. */
function takeReceipt() {
  const isThere = document.cookie.includes(`${sentCookie}=`);
  document.cookie = `${sentCookie}=; path=${labPath || "/"}; max-age=0`;
  return isThere;
}

function settleLastSent() {
  const { address, lasts } = JSON.parse(sessionStorage[SENDING] ?? "{}");
  sessionStorage.removeItem(SENDING);
  if (!address || !takeReceipt() || lasts === "always" || !find(address)) return;
  if (lasts) store({ ...find(address), isSent: true });
  else forget(address);
}

function watch(form) {
  fieldsOf(form).forEach((field) => (field.autocomplete = "off")); // Or the browser restores them too, and tells no script.
  form.addEventListener("input", ({ isTrusted }) => (isTrusted || !find(addressOf(form))?.isSent) && save(form));
  form.closest("dialog")?.addEventListener("close", () => save(form));
  form.addEventListener("submit", ({ submitter }) => {
    if (submitter?.formMethod === "dialog") return;
    takeReceipt();
    window.onbeforeunload = null;
    sessionStorage[SENDING] = JSON.stringify({ address: addressOf(form), lasts: form.dataset.draft });
  });
  const draft = find(addressOf(form));
  if (draft && !(draft.isSent && performance.getEntriesByType("navigation")[0].type === "navigate")) restore(form, draft);
  if (form.dataset.draft) offerOthers(form);
}

settleLastSent();
if (author) {
  for (const each of stores) {
    newestFirst(draftsIn(each)).forEach((draft, place) => {
      if (draft.author !== author || place >= MOST_DRAFTS) each.removeItem(PREFIX + draft.address);
    });
  }
  [...document.querySelectorAll("form[method=post]")].filter((form) => fieldsOf(form).length).forEach(watch);
}
