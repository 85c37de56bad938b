// What `--explain` says, with each line of the input as a link.

/**
 * A table row that shows a line of the input between other cells.
 * @param {(target: Target) => void} reveal
 * @param {Place | null} place @param {string} fallback @param {Node[]} before @param {Node[]} after
 */
function placeRow(reveal, place, fallback, before, after) {
  const where = element("td", "faint", place?.name ?? "");
  const row = element("tr", "", ...before, where, element("td", "quote", place?.text || fallback), ...after);
  return place ? linked(row, () => reveal({ line: lineKey(place.file, place.line) })) : row;
}

/** @param {Subject} subject */
function divergenceTab({ reached, reveal }) {
  const chains = reached.flatMap((entry) =>
    entry.code.explanation.divergent_branches.map((branch) => {
      const owner = entry === reached[0] ? "" : `, in the called function ${entry.code.title}`;
      return branchSection(branch, owner, (target) => reveal(target, entry));
    }),
  );
  const hasCauses = reached.some(({ code }) => code.explanation.divergent_branches.some(({ chain }) => chain.length));
  const causes = hasCauses ? ", and the shortest way from its condition back to a cause" : "";
  const lead = chains.length ? `Each branch where lanes may part${causes}.` : "No branch is divergent.";
  return { nodes: [sheet("branches", [element("p", "", lead), ...chains])] };
}

/** @param {Branch} branch @param {string} owner @param {(target: Target) => void} reveal */
function branchSection({ kind, block, place, offset, chain }, owner, reveal) {
  const table = element("table", "");
  if (offset === undefined) {
    table.append(placeRow(reveal, place, "the branch", [], []));
  } else {
    const cells = [element("td", "faint", `offset ${offset.toString(16)}`), element("td", "quote", place?.text ?? "")];
    table.append(linked(element("tr", "", ...cells), () => reveal({ offset })));
  }
  for (const link of chain) {
    if (link.skipped) table.append(element("tr", "", element("td", ""), element("td", "faint", `${link.skipped} more`)));
    const reason = element("td", "cause", link.reason === "operand" ? "" : link.description);
    table.append(placeRow(reveal, link.place, link.opcode, [], [reason]));
  }
  const title = `The ${kind}${place ? ` at ${place.name}` : ""}${block ? ` in %${block}` : ""}${owner}`;
  return element("section", "chain", element("h2", "", title), table);
}

/** @param {Subject} subject @param {Peak} peak */
function peakTable({ reveal }, peak) {
  const rows = peak.live.map(({ registers, place }) =>
    placeRow(reveal, place, place ? "" : "(no line)", [element("td", "number", String(registers))], []),
  );
  const title = `${peak.registers} live at the peak${peak.place ? `, after ${peak.place.name}` : ""}`;
  return element("section", "", element("h2", "", title), filled(element("table", ""), rows));
}
