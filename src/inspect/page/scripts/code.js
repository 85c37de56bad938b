// The input beside the assembly. Choosing a row on either side marks what belongs to it on the other.

/** @param {Subject} subject */
function codeTab({ view }) {
  /** The rows of assembly that each row of the input has become. @type {number[][]} */
  const made = view.source.map(() => []);
  view.assembly.forEach((row, index) => {
    for (const source of sourcesOf(row)) made[source].push(index);
  });
  /** The rows of the input that are marked. @type {number[]} */
  let chosen = [];
  const status = element("span", "status", "Choose a line on either side.");
  const next = Object.assign(element("button", "", "Next"), { hidden: true });

  const input = new RowList("source", view.source.length, drawSource, chooseLine);
  const assembly = assemblyList("assembly", view, chooseRow);
  input.isMarked = (index) => chosen.includes(index);
  assembly.isMarked = (index) => sourcesOf(view.assembly[index]).some(input.isMarked);
  input.choosesAtOnce = true;
  assembly.choosesAtOnce = true;

  /** @param {number} index */
  function drawSource(index) {
    const { number, name, text } = view.source[index];
    const count = made[index].length;
    const gutters = [element("span", "gutter", String(number)), element("span", "gutter count", count ? `×${count}` : "")];
    return element("div", count ? "" : "idle", ...gutters, text || (count ? name : ""));
  }

  /** @param {number[]} lines @param {string} otherwise */
  function mark(lines, otherwise) {
    chosen = lines;
    const count = new Set(lines.flatMap((line) => made[line])).size;
    const names = lines.map((line) => view.source[line].name).join(", ");
    status.textContent = lines.length ? `${names}: ${count ? counted(count, "instruction") : "none of its own"}` : otherwise;
    next.hidden = count < 2;
    input.refresh();
    assembly.refresh();
  }

  /** @param {number | undefined} line @param {number} [row] */
  function remember(line, row) {
    const source = view.source[line ?? -1];
    address.remember({ line: source && lineKey(source.file, source.number), row, offset: null });
  }

  /** @param {number} line */
  function markLine(line) {
    assembly.found = -1;
    mark([line], "");
    input.point(line);
    if (made[line].length) assembly.reveal(made[line][0]);
  }

  /** @param {number} index */
  function markRow(index) {
    const row = view.assembly[index];
    input.found = -1;
    mark(sourcesOf(row), row.kind === "block" ? row.name : "This instruction has no line.");
    assembly.point(index);
    if (chosen.length) input.reveal(chosen[0]);
  }

  /** @param {number} line */
  function chooseLine(line) {
    markLine(line);
    remember(line);
  }

  /** @param {number} index */
  function chooseRow(index) {
    markRow(index);
    remember(chosen[0], index);
  }

  next.addEventListener("click", () => {
    const rows = chosen.flatMap((line) => made[line]).sort((a, b) => a - b);
    assembly.point(rows.find((row) => row > Math.max(assembly.found, rows[0])) ?? rows[0]);
  });

  function onShown() {
    const line = view.source.findIndex(({ file, number }) => lineKey(file, number) === address.get("line"));
    const row = address.index("row", view.assembly.length) ?? rowAt(view, address.index("offset"));
    if (row !== undefined) markRow(row);
    else if (line >= 0) markLine(line);
  }

  const hasText = view.source.some(({ text }) => text);
  const lacks = view.source.length ? "--source FILE adds the text." : "There is no debug information.";
  const note = element("span", "", hasText ? "× counts a line's instructions." : lacks);
  const nodes = [
    pane("Input", [note, input.finder((index) => view.source[index].text)], input.element),
    assemblyPane("Assembly", [status, next], view, assembly),
  ];
  return { nodes, onShown };
}

/** @param {BlockRow | InstructionRow} row */
function sourcesOf(row) {
  return row.kind === "instruction" ? row.sources : [];
}

/** @param {View} view @param {number | undefined} offset */
function rowAt(view, offset) {
  const index = view.assembly.findIndex((row) => row.kind === "instruction" && row.offset === offset);
  return index < 0 ? undefined : index;
}

/** @param {string} title @param {Node[]} extras @param {View} view @param {RowList} list */
function assemblyPane(title, extras, view, list) {
  /** @param {number} index */
  function text(index) {
    const row = view.assembly[index];
    return row.kind === "block" ? [row.name, ...row.labels].join(": ") : `${row.text} ${row.remark?.text ?? ""}`;
  }
  const made = pane(title, [...extras, list.finder(text)], list.element);
  const heads = ["offset", "runs", "cycles", "stalled"].map((head) => element("span", "gutter", head));
  if (view.lanes) list.element.before(element("div", "heads", ...heads));
  return made;
}

/** @param {string} id @param {View} view @param {(index: number) => void} [choose] */
function assemblyList(id, view, choose) {
  const most = view.assembly.reduce((most, row) => Math.max(most, ("cost" in row && row.cost?.cycles) || 0), 1);

  /** @param {Cost | undefined} cost */
  function costCells(cost) {
    if (!view.lanes) return [];
    const figures = cost ? [cost.runs, cost.cycles, cost.stall_cycles].map(compact) : ["", "", ""];
    const cells = figures.map((figure) => element("span", "gutter", figure));
    cells[1].classList.add("heat");
    cells[1].style.setProperty("--share", `${(100 * (cost?.cycles ?? 0)) / most}%`);
    return cells;
  }

  /** @param {number} index */
  function draw(index) {
    const row = view.assembly[index];
    if (row.kind === "block") {
      const labels = element("span", "labels", row.labels.map((label) => `  ${label}:`).join(""));
      return element("div", "block", element("span", "gutter"), ...costCells(undefined), bars(row.depth), row.name, labels);
    }
    const [[mnemonic], waste] = [row.text.split(" ", 1), row.cost && describeWaste(row.cost)];
    return element(
      "div",
      "",
      element("span", "gutter", row.offset.toString(16)),
      ...costCells(row.cost),
      bars(row.depth),
      element("span", mnemonic.startsWith("s_") ? "scalar" : "vector", mnemonic),
      row.text.slice(mnemonic.length).padEnd(36 - mnemonic.length),
      row.remark ? element("span", row.remark.topic, ` ; ${row.remark.text}`) : "",
      waste ? element("span", "waste", ` ; ${waste}`) : "",
    );
  }
  return new RowList(id, view.assembly.length, draw, choose);
}
