// Opening a file, and leading to a fault.
const [form, text, file] = ["bench", "text", "file"].map((id) => document.getElementById(id));

// On a phone the verdict is below the text.
const showFault = () => form.querySelector(".error")?.scrollIntoView({ block: "nearest" });
form.addEventListener("htmx:afterSwap", showFault);
showFault();

file.addEventListener("change", async () => {
  const [chosen] = file.files;
  if (!chosen) return;
  try {
    if (chosen.size > Number(file.dataset.largest)) throw new RangeError();
    text.value = new TextDecoder("utf-8", { fatal: true }).decode(await chosen.arrayBuffer());
  } catch {
    return form.requestSubmit(); // The lab says what is wrong with it.
  }
  file.value = "";
  text.dispatchEvent(new Event("input", { bubbles: true }));
});
document.addEventListener("click", ({ target }) => {
  if (target.id !== "go-there") return;
  const { line, column } = target.dataset;
  const before = text.value.split("\n").slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
  text.setSelectionRange(before + (column - 1), before + Number(column));
  text.focus();
});
