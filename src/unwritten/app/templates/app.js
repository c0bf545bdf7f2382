const $ = (selector) => document.querySelector(selector);

// Posts a form, or without one only asks, and stays on the page. A refusal comes back as its sentence.
async function post(address, form) {
  const options = form ? { method: "POST", body: new URLSearchParams(new FormData(form)) } : {};
  const reply = await fetch(address, { ...options, headers: { "X-Part": "1" } }).catch(() => {
    throw Error("The app has stopped, so this was not saved. Start it again.");
  });
  if (reply.redirected) throw Error("The app is busy, so this was not saved. Load the page again.");
  if (!reply.ok) throw Error(await reply.text());
  return reply;
}

// A choice made with the mouse applies at once. With the keyboard, a list passes through other values on the way.
let isPointing = false;
addEventListener("pointerdown", () => (isPointing = true));
addEventListener("keydown", () => (isPointing = false));
for (const form of document.querySelectorAll("[data-applies]")) {
  form.addEventListener("input", ({ target }) => {
    form.classList.add("is-changed");
    if (isPointing && target.matches("select")) form.requestSubmit();
  });
}

if ($("#drop")) {
  const chooser = $("#drop [type=file]");
  chooser.addEventListener("change", () => chooser.form.submit());
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      event.preventDefault();
      document.body.classList.toggle("is-dragging", name === "dragover");
      if (name !== "drop" || !event.dataTransfer.files.length) return;
      chooser.files = event.dataTransfer.files;
      chooser.form.submit();
    });
  }
}

if ($("#cells td")) {
  const [table, menu] = [$("#cells"), $("#menu")];
  let current = table.querySelector("td");
  current.tabIndex = 0;
  function focus(td) {
    if (!td?.matches("td")) return;
    current.removeAttribute("tabindex");
    (current = td).tabIndex = 0;
    td.focus();
  }
  function open(td) {
    focus(td);
    menu.elements.row.value = td.parentElement.rowIndex - 1;
    menu.elements.column.value = td.cellIndex - 1;
    menu.showPopover();
    const box = td.getBoundingClientRect();
    menu.style.left = `${Math.max(4, Math.min(box.left, innerWidth - menu.offsetWidth - 20))}px`;
    menu.style.top = `${Math.max(4, Math.min(box.bottom, innerHeight - menu.offsetHeight - 4))}px`;
    menu.querySelector("button").focus();
  }
  table.addEventListener("click", ({ target }) => target.matches("td") && open(target));
  table.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (step) focus(table.rows[current.parentElement.rowIndex + step[0]]?.cells[current.cellIndex + step[1]]);
    else if (event.key === "Enter" || event.key === " ") open(current);
    else return;
    event.preventDefault();
  });
}

if ($("#answers")) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    [...$("#answers").elements].find((one) => one.ariaKeyShortcuts === event.key.toLowerCase())?.click();
  });
}

if ($("#working")) {
  (async function watch() {
    const reply = await fetch($("#working").dataset.progress).catch(() => null);
    if (!reply?.ok) return ($("#working p").textContent = "The app has stopped. Start it again.");
    const { over, stage, share } = await reply.json();
    if (over) return location.replace(location.pathname);
    if (share) $("progress").value = share;
    $("#working p").textContent = stage;
    setTimeout(watch, 300);
  })();
}

// A rule's card is drawn again after each change, with the same parts open and the same control in focus.
let changing = Promise.resolve();
function changeRule(event) {
  const form = event.target.closest("form.changes");
  if (!form) return;
  event.preventDefault();
  const id = form.closest(".card").id;
  const entered = new FormData(form);
  if (!form.reportValidity()) return;
  changing = changing.then(async () => {
    const card = document.getElementById(id);
    const latest = card.querySelector("form.changes");
    for (const [name, value] of entered) if (latest.elements[name]) latest.elements[name].value = value;
    card.querySelector(".notice")?.remove();
    try {
      const text = await (await post(latest.action, latest)).text();
      const opened = [...card.querySelectorAll("details[open]")].map((one) => one.className);
      const { name, type } = card.contains(document.activeElement) ? document.activeElement : {};
      card.outerHTML = text;
      const drawn = document.getElementById(id);
      for (const one of drawn.querySelectorAll("details")) one.open ||= opened.includes(one.className);
      if (name) drawn.querySelector(`[name=${name}]${type === "radio" ? ":checked" : ""}`)?.focus();
    } catch ({ message }) {
      card.append(Object.assign(document.createElement("p"), { className: "notice", role: "alert", textContent: message }));
    }
  });
}
// A card comes without its exceptions and pictures, which take time to work out.
addEventListener("click", ({ target }) => {
  const card = target.closest(".card > :is(.broken, .details) > summary")?.closest(".card");
  const form = card?.querySelector("form[data-brief]");
  if (!form) return;
  delete form.dataset.brief;
  changing = changing.then(async () => {
    const whole = document.createElement("template");
    const note = (text) => Object.assign(document.createElement("p"), { className: "quiet", textContent: text });
    const folds = [...card.querySelectorAll(":scope > :is(.broken, .details)")];
    const fill = (fold, parts) => {
      for (const part of [...fold.children].slice(1)) part.remove();
      fold.append(...parts);
    };
    for (const fold of folds) fill(fold, [note("One moment…")]);
    try {
      whole.innerHTML = await (await post(form.action)).text();
      for (const fold of folds) {
        const parts = [...(whole.content.querySelector(`.card > .${fold.className}`)?.children ?? [])].slice(1);
        fill(fold, parts.length ? parts : [note("There is no case to show.")]);
      }
    } catch ({ message }) {
      for (const fold of folds) fill(fold, [note(message)]);
    }
  });
});
addEventListener("change", changeRule);
addEventListener("submit", changeRule);

if ($("#plan")) {
  const [form, grid, verdict] = [$("#plan"), $(".uw-grid"), $("#verdict")];
  const { kind, shift, first, last, cell } = form.elements;
  function say(text, tone) {
    Object.assign(verdict, { textContent: text, className: tone });
  }
  function judge(blank, count) {
    if (blank) say(verdict.dataset.advice, "quiet");
    else if (count) say(`${count} ${count > 1 ? "breaches" : "breach"} of the rules, listed under the plan.`, "bad");
    else say("This plan keeps every rule.", "good");
    $("#mend")?.toggleAttribute("hidden", !count);
  }
  judge(+verdict.dataset.blank, +verdict.dataset.count);
  if (grid) editable(grid);
  function show(breaches, drawn) {
    if (grid) return grid.showBreaches(breaches);
    const item = ({ message }) => Object.assign(document.createElement("li"), { textContent: `${message}.` });
    $(".uw-breaches").replaceChildren(...breaches.map(item));
    $("#drawn").innerHTML = drawn;
  }

  // One request at a time, and always for the latest state.
  let [isBusy, isStale] = [false, false];
  (grid ?? $("#typed"))?.addEventListener(grid ? "uw-change" : "change", async () => {
    isStale = true;
    if (isBusy) return;
    isBusy = true;
    form.ariaBusy = "true";
    try {
      while (isStale) {
        isStale = false;
        const { breaches, blank, drawn, notice } = await (await post(form.dataset.edit, form)).json();
        show(breaches, drawn);
        notice ? say(notice, "bad") : judge(blank, breaches.reduce((total, { count }) => total + count, 0));
      }
    } catch ({ message }) {
      say(message, "bad");
    }
    isBusy = false;
    form.ariaBusy = "false";
  });
  grid?.addEventListener("uw-action", ({ detail }) => {
    [kind.value, cell.value] = [detail.action, detail.cell];
    form.requestSubmit($("#note"));
  });
  kind?.addEventListener("change", () => (shift.hidden = kind.value !== "wish shift"));
  first?.addEventListener("change", () => (last.selectedIndex = Math.max(last.selectedIndex, first.selectedIndex)));
  // A page that the browser kept would show a plan that may since have changed.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}
