// The input beside the assembly. A click on either side marks what belongs to it on the other.

/** @param {Subject} subject @param {Target} target */
function codeTab({ view }, target) {
  /** The rows of assembly that each row of the input has become. @type {number[][]} */
  const made = view.source.map(() => []);
  view.assembly.forEach((row, index) => {
    if (row.kind === "instruction" && row.source !== null) made[row.source].push(index);
  });
  let chosen = -1;
  let visited = 0;
  const status = element("span", "", "Click a line on either side.");
  const next = element("button", "", "Next");
  next.hidden = true;

  const input = new RowList(view.source.length, drawSource, choose);
  const assembly = new RowList(view.assembly.length, drawAssembly, (index) => {
    const row = view.assembly[index];
    if (row.kind === "instruction" && row.source !== null) choose(row.source, index);
  });

  /** @param {number} index */
  function drawSource(index) {
    const { number, name, text } = view.source[index];
    const count = made[index].length;
    return element(
      "div",
      `${count ? "" : "idle"} ${index === chosen ? "marked" : ""}`,
      element("span", "gutter", String(number)),
      element("span", "gutter count", count ? `×${count}` : ""),
      text || (count ? name : ""),
    );
  }

  /** @param {number} index */
  function drawAssembly(index) {
    const row = view.assembly[index];
    if (row.kind === "block") {
      const labels = element("span", "labels", row.labels.map((label) => `  ${label}:`).join(""));
      return element("div", "block", element("span", "gutter"), bars(row.depth), row.name, labels);
    }
    const [mnemonic] = row.text.split(" ", 1);
    return element(
      "div",
      row.source === chosen ? "marked" : "",
      element("span", "gutter", row.offset.toString(16)),
      bars(row.depth),
      element("span", mnemonic.startsWith("s_") ? "scalar" : "vector", mnemonic),
      row.text.slice(mnemonic.length).padEnd(36 - mnemonic.length),
      row.remark ? element("span", row.remark.topic, ` ; ${row.remark.text}`) : "",
    );
  }

  /** @param {number} index @param {number} [instruction] */
  function choose(index, instruction = made[index][0]) {
    chosen = index;
    visited = made[index].indexOf(instruction);
    const count = made[index].length;
    status.textContent = `${view.source[index].name}: ${count ? counted(count, "instruction") : "none of its own"}`;
    next.hidden = made[index].length < 2;
    input.reveal(index);
    // What a line was folded into usually follows it.
    assembly.reveal(instruction ?? made.find((rows, later) => later > index && rows.length)?.[0] ?? 0);
  }

  next.addEventListener("click", () => {
    visited = (visited + 1) % made[chosen].length;
    assembly.found = made[chosen][visited];
    assembly.reveal(assembly.found);
  });

  // Scrolling needs the lists in the document.
  requestAnimationFrame(() => {
    if (typeof target.source === "number") choose(target.source);
    if (target.assembly !== undefined) {
      assembly.found = target.assembly;
      assembly.reveal(target.assembly);
    }
  });

  /** @param {number} index */
  function assemblyText(index) {
    const row = view.assembly[index];
    return row.kind === "block" ? [row.name, ...row.labels].join(": ") : `${row.text} ${row.remark?.text ?? ""}`;
  }
  const note = view.source.length ? "× counts a line's instructions." : "This bitcode has no debug information.";
  const findLine = input.finder((index) => view.source[index].text);
  input.element.id = "source";
  assembly.element.id = "assembly";
  return [
    pane("Input", [element("span", "", note), findLine], input.element),
    pane("Assembly", [status, next, assembly.finder(assemblyText)], assembly.element),
  ];
}
