// The form for a new experiment: each estimate says anew which fields are wrong.
const estimate = document.getElementById("estimate");
const form = estimate.closest("form");

estimate.addEventListener("htmx:afterSwap", () => {
  const marks = JSON.parse(document.getElementById("marks")?.textContent ?? "{}");
  for (const problem of form.querySelectorAll("[data-problem-of]")) {
    const cause = marks[problem.dataset.problemOf] ?? "";
    if (cause && problem.hidden) problem.closest("details").open = true;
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
