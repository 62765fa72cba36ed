// Ticking an agent, a learner or a setting's value ticks the groups that have it.
const form = document.getElementById("choosing");
const groups = [...form.querySelectorAll("[name=group]")];
const parts = [...form.querySelectorAll("[data-part]")];
const reference = form.elements.reference;
const has = (group, part) => JSON.parse(group.dataset.parts)[part.dataset.part] === part.value;

function offerReferences() {
  const ticked = groups.filter((group) => group.checked);
  const names = parts.filter((part) => part.checked).map((part) => `${part.dataset.part}=${part.value}`);
  for (const option of reference.options) option.disabled = ![...names, ...ticked.map((group) => group.value)].includes(option.value);
  if (reference.selectedOptions[0]?.disabled) reference.value = ticked[0]?.value;
}

function followGroups() {
  for (const part of parts) part.checked = groups.some((group) => group.checked && has(group, part));
  offerReferences();
}

form.addEventListener("change", ({ target }) => {
  if (!parts.includes(target)) return followGroups();
  for (const group of groups) group.checked = parts.every((part) => part.checked || !has(group, part));
  offerReferences();
});
addEventListener("pageshow", followGroups);
