"use strict";

const file = JSON.parse(document.getElementById("file").textContent);
const cards = [...document.querySelectorAll(".card:has([data-place])")];
const changes = document.getElementById("changes");
let saved = cards.map((card) => card.dataset.status);

// "on", "off" or "hunch", as in a rules file.
function statusOf(card) {
  return card.querySelector("input:checked")?.value ?? "off";
}

function unsaved() {
  return cards.filter((card, i) => statusOf(card) !== saved[i]).length;
}

function showChanges() {
  for (const card of cards) card.dataset.status = statusOf(card);
  const count = unsaved();
  changes.textContent = count ? `${count} unsaved ${count === 1 ? "change" : "changes"}` : "";
}

function save() {
  const lines = [...file.lines];
  for (const card of cards) {
    const status = statusOf(card);
    const line = file.rules[card.querySelector("[data-place]").dataset.place];
    if (status !== "on") lines[line] = `${status}: ${lines[line]}`;
  }
  const link = document.createElement("a");
  // As text/plain, some browsers would add ".txt" to the name.
  link.href = URL.createObjectURL(new Blob([lines.join("\n")], { type: "application/octet-stream" }));
  link.download = file.name;
  link.click();
  saved = cards.map(statusOf);
  changes.textContent = `Downloaded ${file.name}`;
}

function markWhole(event) {
  event.preventDefault();
  const card = event.target.closest("article");
  const section = document.getElementById("example");
  const marked = new Set(JSON.parse(event.target.dataset.cells));
  section.querySelector(".uw-picture").classList.add("uw-marked");
  for (const cell of section.querySelectorAll("[data-cell]")) {
    cell.classList.toggle("m", marked.has(Number(cell.dataset.cell)));
  }
  const marking = document.getElementById("marking");
  marking.hidden = false;
  marking.querySelector("span").textContent = `Marked: one case of “${card.querySelector("h3").textContent}”`;
  marking.querySelector("a").hash = card.id;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
  section.querySelector(".m")?.scrollIntoView({ block: "nearest" });
}

function fold(event) {
  const open = event.target.textContent.startsWith("Show");
  for (const details of document.querySelectorAll(".details")) details.open = open;
  event.target.textContent = `${open ? "Hide" : "Show"} details`;
}

document.body.classList.add("has-script");
document.addEventListener("change", showChanges);
document.getElementById("save").addEventListener("click", save);
document.getElementById("fold").addEventListener("click", fold);
for (const link of document.querySelectorAll("[data-cells]")) link.addEventListener("click", markWhole);
// Paper cannot be unfolded.
window.addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll(".more, .broken")) details.open = true;
});
// A browser may restore the switches after a reload.
window.addEventListener("pageshow", showChanges);
window.addEventListener("beforeunload", (event) => {
  if (unsaved()) event.preventDefault();
});
