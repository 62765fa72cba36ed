// Opening a file, and putting the caret at a fault.
const [form, text, file] = ["bench", "text", "file"].map((id) => document.getElementById(id));

file.addEventListener("change", () => form.requestSubmit());
document.addEventListener("click", ({ target }) => {
  if (target.id !== "go-there") return;
  const { line, column } = target.dataset;
  const before = text.value.split("\n").slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
  text.setSelectionRange(before + (column - 1), before + Number(column));
  text.focus();
});
