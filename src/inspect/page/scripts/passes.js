// Each pass, as a diff of MIR text.

/** @param {Subject} subject */
async function passesTab({ index }) {
  /** @type {Pass[]} */
  const passes = await unpack(`passes-${index}`);
  if (!passes.length) return { nodes: [element("p", "sheet", "A code object does not tell what its compiler did.")] };
  let shown = element("div", "pane");
  // A pass may run twice.
  const keys = passes.map(({ name }, order) => `${name}.${passes.slice(0, order).filter((pass) => pass.name === name).length}`);
  let current = Math.max(0, keys.indexOf(address.get("pass") ?? ""));

  const buttons = passes.map(({ name, added, removed }, order) => {
    const size = added || removed ? `+${added} −${removed}` : "no change";
    return linked(element("button", "", element("span", "", name), element("small", "", size)), () => choose(order));
  });

  function show() {
    buttons.forEach((button, order) => {
      button.ariaCurrent = String(order === current);
    });
    const next = diffPane(passes[current]);
    shown.replaceWith(next);
    shown = next;
  }

  /** @param {number} order */
  function choose(order) {
    current = order;
    show();
    buttons[order].focus();
    address.remember({ pass: keys[order], "top-diff": null });
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const hasOwnKeys = event.target instanceof Element && event.target.matches("select, input, .rows");
    if (step && passes[current + step] && !hasOwnKeys) {
      event.preventDefault();
      choose(current + step);
    }
  }

  show();
  const onShown = () => buttons[current].scrollIntoView({ block: "nearest" });
  return { nodes: [element("div", "passes", ...buttons), shown], onShown, onKey };
}

/** @param {Pass} pass */
function diffPane({ name, is_whole, text }) {
  const lines = text.split("\n").slice(0, -1);
  /** @type {Record<string, string>} */
  const kinds = is_whole ? {} : { "+": "added", "-": "removed", "@": "hunk" };
  const rows = new RowList("diff", lines.length, (index) =>
    element("div", kinds[lines[index][0]] ?? "", lines[index].slice(0, 2000)),
  );
  rows.element.classList.add("diff");
  const note = is_whole ? "its whole result" : lines.length ? "what it changed" : "changed nothing";
  return pane(name, [element("span", "", note), rows.finder((index) => lines[index])], rows.element);
}
