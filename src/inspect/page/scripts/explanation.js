// What `--explain` says, with each line of the input as a link.

/**
 * Returns a maker of table rows, which show a line of the input between other cells.
 * @param {Subject} subject
 */
function placeRows({ view, reveal }) {
  const rows = new Map(view.source.map(({ file, number }, index) => [`${file}:${number}`, index]));
  /** @param {Place | null} place @param {string} fallback @param {Node[]} before @param {Node[]} after */
  return (place, fallback, before, after) => {
    const where = element("td", "faint", place?.name ?? "");
    const row = element("tr", "", ...before, where, element("td", "quote", place?.text ?? fallback), ...after);
    const source = place ? rows.get(`${place.file}:${place.line}`) : undefined;
    return source === undefined ? row : linked(row, () => reveal({ source }));
  };
}

/** @param {Subject} subject */
function divergenceTab(subject) {
  const placeRow = placeRows(subject);
  const chains = subject.kernel.explanation.divergent_branches.map(({ kind, block, place, chain }) => {
    const table = element("table", "", placeRow(place, "the branch", [], []));
    for (const link of chain) {
      if (link.skipped) {
        table.append(element("tr", "", element("td", ""), element("td", "faint", `${link.skipped} more`)));
      }
      const reason = element("td", "cause", link.reason === "operand" ? "" : link.description);
      table.append(placeRow(link.place, link.opcode, [], [reason]));
    }
    const title = `The ${kind}${place ? ` at ${place.name}` : ""}${block ? ` in %${block}` : ""}`;
    return element("section", "chain", element("h2", "", title), table);
  });
  const lead = chains.length
    ? "Each branch where lanes may part, and the shortest way from its condition back to a cause."
    : "No branch is divergent.";
  return [filled(element("div", "sheet", element("p", "", lead)), chains)];
}

/** @param {Subject} subject @param {Peak} peak */
function peakTable(subject, peak) {
  const placeRow = placeRows(subject);
  const rows = peak.live.map(({ registers, place }) =>
    placeRow(place, "(no line)", [element("td", "number", String(registers))], []),
  );
  const title = `${peak.registers} live at the peak${peak.place ? `, after ${peak.place.name}` : ""}`;
  return element("section", "", element("h2", "", title), filled(element("table", ""), rows));
}
