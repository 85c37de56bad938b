// Each pass, as a diff of MIR text.

/** @param {Subject} subject */
async function passesTab({ index }) {
  /** @type {Pass[]} */
  const passes = await unpack(`passes-${index}`);
  let shown = element("div", "pane");
  let current = 0;

  const buttons = passes.map(({ name, added, removed }, order) => {
    const size = added || removed ? `+${added} −${removed}` : "no change";
    const button = element("button", "", element("span", "", name), element("small", "", size));
    button.addEventListener("click", () => turnTo(order));
    return button;
  });
  const list = element("div", "passes", ...buttons);
  list.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && passes[current + step]) {
      event.preventDefault();
      turnTo(current + step);
      buttons[current].focus();
    }
  });

  /** @param {number} order */
  function turnTo(order) {
    current = order;
    buttons.forEach((button, other) => {
      button.ariaCurrent = String(other === order);
    });
    const next = diffPane(passes[order]);
    shown.replaceWith(next);
    shown = next;
  }

  turnTo(0);
  return [list, shown];
}

/** @param {Pass} pass */
function diffPane({ name, is_whole, text }) {
  const lines = text.split("\n").slice(0, -1);
  /** @type {Record<string, string>} */
  const kinds = is_whole ? {} : { "+": "added", "-": "removed", "@": "hunk" };
  const rows = new RowList(lines.length, (index) =>
    element("div", kinds[lines[index][0]] ?? "", lines[index].slice(0, 2000)),
  );
  rows.element.classList.add("diff");
  const note = is_whole ? "its whole result" : lines.length ? "what it changed" : "changed nothing";
  return pane(name, [element("span", "", note), rows.finder((index) => lines[index])], rows.element);
}
