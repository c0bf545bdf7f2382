// Makes the cells of a plan from grid.html editable. Its hidden fields always say what it shows.
// It sends "uw-change" after each edit, with `detail.changed` cells, and "uw-action" for an entry that the page
// added to the menu, with `detail.action` and `detail.cell`. `root.showBreaches(list)` takes grid.breaches_of.
function editable(root) {
  const TYPING_MS = 900; // keys this close together spell one code
  const settings = JSON.parse(root.dataset.settings);
  const numbers = (text) => new Set(text.split(" ").filter(Boolean).map(Number));
  const [trueField, lockField] = ["true", "locked"].map((name) => root.querySelector(`[name=${name}]`));
  const [menu, list, restore] = [".uw-menu", ".uw-breaches", ".uw-help button"].map((s) => root.querySelector(s));
  const original = numbers(settings.original);
  const locked = numbers(lockField?.value ?? "");
  let chosen = numbers(trueField.value);

  const numberOf = (td) => Number(td.dataset.cell);
  const byNumber = new Map([...root.querySelectorAll("td[data-cell]")].map((td) => [numberOf(td), td]));
  const cells = new Map([...byNumber.values()].map((td) => [td, []]));
  settings.cells.forEach((places, decision) =>
    places.forEach((cell, k) => {
      cells.get(byNumber.get(cell))?.push({ decision, ...settings.codes[settings.codesAt[decision][k]] });
    }),
  );
  const isFixed = (td) => td.classList.contains("h");
  const send = (name, detail) => root.dispatchEvent(new CustomEvent(name, { bubbles: true, detail }));

  function element(tag, text, onClick) {
    const made = document.createElement(tag);
    made.textContent = text;
    if (onClick) Object.assign(made, { type: "button", onclick: onClick });
    return made;
  }

  function redraw() {
    let changed = 0;
    for (const [td, options] of cells) {
      td.classList.toggle("locked", locked.has(numberOf(td)));
      const differs = options.some(({ decision }) => chosen.has(decision) !== original.has(decision));
      changed += differs;
      if (!differs && !td.classList.contains("changed")) continue;
      const shown = options.filter((option) => chosen.has(option.decision));
      const comma = settings.isList ? ", " : ",";
      const codes = shown.flatMap((one, i) => [i ? comma : "", element(one.mirrored ? "i" : "span", one.text)]);
      td.replaceChildren(...codes, ...td.querySelectorAll("small"));
      td.className = td.className.replace(/\bt\d\b/, "");
      if (shown.length && shown[0].tone !== null) td.classList.add(`t${shown[0].tone}`);
      td.classList.toggle("changed", differs);
    }
    trueField.value = [...chosen].join(" ");
    if (lockField) lockField.value = [...locked].join(" ");
    root.querySelector("[role=status]").textContent = changed ? `Cells changed: ${changed}.` : "";
    restore.hidden = !changed;
    return changed;
  }
  const edited = () => send("uw-change", { changed: redraw() });

  // Without an option, the cell is emptied. With `beside`, what else is in it stays.
  function put(td, option, beside = false) {
    if (isFixed(td)) return;
    const isRemoval = beside && chosen.has(option?.decision);
    for (const other of beside && option ? [option] : cells.get(td)) chosen.delete(other.decision);
    if (option && !isRemoval) chosen.add(option.decision);
    edited();
  }

  function lock(td) {
    locked.delete(numberOf(td)) || locked.add(numberOf(td));
    edited();
  }

  function open(td) {
    const options = cells.get(td);
    const actions = Object.entries(settings.actions);
    if (isFixed(td)) return;
    if (options.length === 1 && !lockField && !actions.length) return put(td, options[0], true);
    const entry = (text, act) =>
      element("button", text, (event) => {
        menu.hidePopover();
        td.focus();
        act(event);
      });
    menu.replaceChildren(
      ...options.map((option) => {
        const text = (option.mirrored ? "@ " : "") + (option.name || option.text);
        const button = entry(text, (event) => put(td, option, event.shiftKey || settings.isList));
        button.setAttribute("aria-pressed", chosen.has(option.decision));
        return button;
      }),
      entry("Empty", () => put(td, null)),
      ...(lockField ? [entry(locked.has(numberOf(td)) ? "Unlock" : "Lock", () => lock(td))] : []),
      ...actions.map(([action, text]) => entry(text, () => send("uw-action", { action, cell: numberOf(td) }))),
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
    const { width } = settings;
    const [here, column] = [numberOf(td), numberOf(td) % width];
    const next = {
      ArrowLeft: column ? here - 1 : here,
      ArrowRight: column < width - 1 ? here + 1 : here,
      ArrowUp: here - width,
      ArrowDown: here + width,
      Home: here - column,
      End: here - column + width - 1,
    };
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in next) byNumber.get(next[event.key])?.focus();
    else if (event.key === " " || event.key === "Enter") open(td);
    else if (event.key === "*" && lockField) lock(td);
    else if (event.key.length !== 1 && !["Delete", "Backspace"].includes(event.key)) return;
    else if (settings.isList) open(td); // one key must not empty a whole list
    else if (event.key.length > 1) put(td, null);
    else type(td, event.key.toLowerCase(), event.timeStamp);
    event.preventDefault();
  }

  root.showBreaches = (breaches) => {
    const shown = (breach) => breach.cells.flatMap((cell) => byNumber.get(cell) ?? []);
    for (const td of cells.keys()) {
      td.classList.remove("uw-breach");
      td.removeAttribute("title");
    }
    list.replaceChildren(
      ...breaches.map((breach) => {
        for (const td of shown(breach)) {
          td.classList.add("uw-breach");
          td.title = `${td.title}\n${breach.message}`.trim();
        }
        const item = element("li", "");
        item.append(element("button", `${breach.message}.`, () => shown(breach)[0]?.focus()));
        return item;
      }),
    );
  };

  // One cell at a time is a stop for the Tab key.
  let current = [...cells.keys()].find((td) => !isFixed(td));
  for (const td of cells.keys()) {
    td.tabIndex = td === current ? 0 : -1;
    td.addEventListener("focus", () => {
      current.tabIndex = -1;
      (current = td).tabIndex = 0;
    });
    td.addEventListener("click", () => open(td));
    td.addEventListener("keydown", (event) => press(td, event));
  }
  menu.addEventListener("keydown", (event) => {
    event.stopPropagation();
    const step = { ArrowRight: "next", ArrowDown: "next", ArrowLeft: "previous", ArrowUp: "previous" }[event.key];
    if (step) {
      event.preventDefault();
      event.target[`${step}ElementSibling`]?.focus();
    } else if (event.key.length === 1 && event.key !== " " && !settings.isList) {
      menu.hidePopover();
      current.focus();
      press(current, event);
    }
  });
  // With nothing in focus, a code goes into the cell that last had it.
  addEventListener("keydown", (event) => {
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey && /^[\p{L}\d]$/u.test(event.key);
    if (!isPlain || event.target !== document.body || !root.isConnected || !current) return;
    current.focus();
    press(current, event);
  });
  restore.addEventListener("click", () => {
    chosen = new Set(original);
    edited();
    current.focus();
  });
  root.showBreaches(settings.breaches);
  for (const cell of settings.mended) byNumber.get(cell)?.classList.add("mended");
  if (redraw()) queueMicrotask(edited);
}
