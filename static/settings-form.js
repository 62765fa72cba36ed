// The form for a new experiment.
const estimate = document.getElementById("estimate");
const form = estimate.closest("form");

// The settings of a world or a learner are shown once it is ticked. An open section stays: it may hold a change or a fault.
const [choices, ...sections] = form.querySelectorAll("details");
function showTicked() {
  const unticked = [...choices.querySelectorAll("[type=checkbox]:not(:checked)")].map(({ value }) => `${value}.`);
  for (const section of sections) {
    section.hidden = !section.open && unticked.some((group) => section.querySelector("[name]").name.startsWith(group));
  }
}
form.addEventListener("input", showTicked);
showTicked();

// Each estimate says anew which fields are wrong.
estimate.addEventListener("htmx:afterSwap", () => {
  const marks = JSON.parse(document.getElementById("marks")?.textContent ?? "{}");
  for (const problem of form.querySelectorAll("[data-problem-of]")) {
    const cause = marks[problem.dataset.problemOf] ?? "";
    if (cause && problem.hidden) Object.assign(problem.closest("details"), { open: true, hidden: false });
    Object.assign(problem, { textContent: cause, hidden: !cause });
    document.getElementById(`setting-${problem.dataset.problemOf}`).ariaInvalid = cause ? "true" : null;
  }
});

// A changed value no longer comes from where the default did.
form.addEventListener("input", ({ target }) => target.closest(".field")?.querySelector("[data-source]")?.remove());

// After Back, a browser may choose the files again, and tells no script.
addEventListener("pageshow", () => setTimeout(() => {
  const chosen = [...form.querySelectorAll("[type=file]")].find((field) => field.files.length);
  chosen?.dispatchEvent(new Event("input", { bubbles: true }));
  if (chosen) document.querySelector("[data-files]")?.remove();
}));
