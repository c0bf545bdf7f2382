// Makes the picture's cells editable. `layout` comes from editing.py.
function edit(layout) {
  const TYPING_MS = 900; // keys this close together spell one code
  const numbers = (text) => new Set(text.split(" ").filter(Boolean).map(Number));
  const original = numbers(layout.original);
  let chosen = numbers(layout.true);
  const cells = new Map([...document.querySelectorAll("td[data-cell]")].map((td) => [td, []]));
  const byNumber = new Map([...cells.keys()].map((td) => [Number(td.dataset.cell), td]));
  for (const [cell, decision, code] of layout.places) {
    cells.get(byNumber.get(cell))?.push({ decision, ...layout.codes[code] });
  }
  const menu = document.getElementById("choices");
  const restore = document.getElementById("restore");
  const hasCodes = layout.codes.length > 1;
  const advice = hasCodes
    ? "Click a cell to change it, or press E, move with the arrows and type."
    : "Click a cell to switch it, or press E, move with the arrows and press Space.";

  function label(option, text) {
    const element = document.createElement(option.mirrored ? "i" : "span");
    element.textContent = text;
    return element;
  }

  function redraw() {
    let changed = 0;
    for (const [td, options] of cells) {
      const shown = options.filter((option) => chosen.has(option.decision));
      const differs = options.some(({ decision }) => chosen.has(decision) !== original.has(decision));
      changed += differs;
      if (!differs && !td.classList.contains("changed")) continue;
      td.replaceChildren(...shown.flatMap((option, i) => [i ? "," : "", label(option, option.text)]));
      td.className = td.className.replace(/\bt\d\b/, "");
      if (shown.length && shown[0].tone !== null) td.classList.add(`t${shown[0].tone}`);
      td.classList.toggle("changed", differs);
    }
    document.querySelector("[name=true]").value = [...chosen].join(" ");
    document.getElementById("edits").textContent = changed ? `Cells changed: ${changed}.` : advice;
    restore.hidden = !changed;
    document.querySelector("[value=better]")?.toggleAttribute("disabled", !changed);
    document.querySelector("[value=best]")?.toggleAttribute("disabled", changed > 0);
  }

  // Without an option, the cell is emptied. With `beside`, what else is in it stays.
  function put(td, option, beside = false) {
    const isRemoval = beside && chosen.has(option?.decision);
    for (const other of beside && option ? [option] : cells.get(td)) chosen.delete(other.decision);
    if (option && !isRemoval) chosen.add(option.decision);
    redraw();
  }

  function open(td) {
    const options = cells.get(td);
    if (options.length === 1) return put(td, options[0], true);
    menu.replaceChildren(
      ...[...options, null].map((option) => {
        const button = document.createElement("button");
        button.type = "button";
        button.append(option ? label(option, option.name || option.text) : "Empty");
        button.setAttribute("aria-pressed", chosen.has(option?.decision));
        button.addEventListener("click", (event) => {
          put(td, option, event.shiftKey);
          menu.hidePopover();
          td.focus();
        });
        return button;
      }),
    );
    menu.showPopover();
    const box = td.getBoundingClientRect();
    const fitsBelow = box.bottom + menu.offsetHeight < innerHeight;
    menu.style.left = "0";
    menu.style.left = `${Math.max(4, Math.min(box.left, innerWidth - menu.offsetWidth - 20))}px`;
    menu.style.top = `${fitsBelow ? box.bottom + 2 : Math.max(0, box.top - menu.offsetHeight - 2)}px`;
    menu.firstChild.focus();
  }

  let typed = { text: "", at: 0, td: null };
  function type(td, key, at) {
    const starting = (text) => {
      const matches = cells.get(td).filter((option) => option.text.toLowerCase().startsWith(text));
      return matches.find((option) => option.text.length === text.length) ?? matches[0];
    };
    const longer = (typed.td === td && at - typed.at < TYPING_MS ? typed.text : "") + key;
    typed = { text: starting(longer) ? longer : key, at, td };
    if (starting(typed.text)) put(td, starting(typed.text));
  }

  function press(td, event) {
    const row = td.parentElement;
    const next = {
      ArrowLeft: td.previousElementSibling,
      ArrowRight: td.nextElementSibling,
      ArrowUp: row.previousElementSibling?.cells[td.cellIndex],
      ArrowDown: row.nextElementSibling?.cells[td.cellIndex],
    };
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in next) cells.has(next[event.key]) && next[event.key].focus();
    else if (event.key === " ") open(td);
    else if (["Delete", "Backspace"].includes(event.key)) put(td, null);
    else if (hasCodes && event.key.length === 1) type(td, event.key.toLowerCase(), event.timeStamp);
    else return;
    event.preventDefault();
  }

  // One cell at a time is a stop for the Tab key.
  let [current] = cells.keys();
  for (const td of cells.keys()) {
    td.tabIndex = td === current ? 0 : -1;
    td.addEventListener("focus", () => {
      current.tabIndex = -1;
      (current = td).tabIndex = 0;
    });
    td.addEventListener("click", () => open(td));
    td.addEventListener("keydown", (event) => press(td, event));
  }
  // In the menu, letters must not answer the question.
  menu.addEventListener("keydown", (event) => {
    event.stopPropagation();
    const step = { ArrowRight: "next", ArrowDown: "next", ArrowLeft: "previous", ArrowUp: "previous" }[event.key];
    if (step) {
      event.preventDefault();
      event.target[`${step}ElementSibling`]?.focus();
    } else if (event.key.length === 1 && event.key !== " " && !event.ctrlKey && !event.metaKey) {
      menu.hidePopover();
      current.focus();
      press(current, event);
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() === "e" && !event.defaultPrevented && !event.ctrlKey && !event.metaKey) current.focus();
  });
  restore.addEventListener("click", () => {
    chosen = new Set(original);
    redraw();
  });
  redraw();
}
