"use strict";
// The second half of a double click, or of a key's bounce, can arrive after the next question has.
const SETTLE_MS = 300;
const opened = performance.now();
let sent = false;

addEventListener("submit", (event) => {
  if (sent || performance.now() - opened < SETTLE_MS) return event.preventDefault();
  sent = true;
  document.body.classList.add("waiting");
});
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button[name=action]")) event.preventDefault();
});
// Coming back to a page that the browser kept.
addEventListener("pageshow", (event) => event.persisted && location.replace(location.pathname));
setTimeout(() => document.body.classList.add("ready"), SETTLE_MS);

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event;
  if (key === "Enter" && event.repeat) return event.preventDefault();
  if (key === "Escape") return target.blur();
  // A score has no letters, so the shortcuts work while it is being typed.
  const isTyping = target.matches("input, select, textarea") && !(target.name === "score" && "uq?".includes(key.toLowerCase()));
  if (event.repeat || isTyping || (key === "Enter" && target.matches("button, summary"))) return;
  const button = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (one) => one.getAttribute("aria-keyshortcuts").toLowerCase() === key.toLowerCase(),
  );
  if (button) {
    event.preventDefault();
    button.click();
  }
});

// What has been entered is kept with its question, so that neither a reload nor an undo loses it.
const form = document.getElementById("question");
const entered = [...form.querySelectorAll("input:not([name=turn]), select")];
const draft = JSON.parse(sessionStorage.getItem(form.dataset.digest) ?? "[]");
draft.forEach((value, i) => entered[i] && (entered[i].value = value));
function keep() {
  sessionStorage.setItem(form.dataset.digest, JSON.stringify(entered.map((field) => field.value)));
}
form.addEventListener("input", keep);

// An answer that would pass over the edits, or that needs some, cannot be given.
function offer(changed) {
  form.querySelector("[value=better]")?.toggleAttribute("disabled", !changed);
  form.querySelector("[value=best], [value=yes]")?.toggleAttribute("disabled", changed > 0);
}
form.addEventListener("uw-change", (event) => {
  keep();
  offer(event.detail.changed);
});
for (const grid of form.querySelectorAll(".uw-grid")) {
  offer(0);
  editable(grid);
}

const suggestions = document.querySelectorAll("[data-rule]");
for (const suggestion of suggestions) {
  suggestion.addEventListener("click", () => {
    document.querySelector("[name=rule]").value = suggestion.dataset.rule;
    keep();
    for (const other of suggestions) other.setAttribute("aria-pressed", other === suggestion);
    document.querySelector("[value=rule]").focus();
  });
}

// A table of facts stays open from one question to the next.
for (const table of document.querySelectorAll("#facts details")) {
  table.open = sessionStorage.getItem(table.dataset.name) === "true";
  table.addEventListener("toggle", () => sessionStorage.setItem(table.dataset.name, table.open));
}
