// What `lanec diff` shows: the figures of a kernel or a loop, beside its code on both sides.

/** `entries` has those of each side. @param {Comparison} comparison @param {Entry[][]} entries */
async function comparisonTab({ labels, kernels }, entries) {
  const parts = kernels.flatMap(({ parts }) => parts.map((part, rank) => ({ ...part, isLoop: rank > 0 })));
  if (!parts.length) return { nodes: [element("p", "sheet", "Neither side has a kernel.")] };
  const current = address.index("part", parts.length) ?? 0;
  const { rows, places } = parts[current];

  const buttons = parts.map(({ title, isLoop }, part) => {
    const button = Object.assign(element("button", isLoop ? "loop" : "", title), { title });
    button.ariaCurrent = String(part === current);
    return linked(button, () => address.go({ part, "top-a": null, "top-b": null }));
  });
  const heads = ["", "A", "B", "change"].map((head) => element("th", "number", head));
  const lines = rows.map(({ name, values, change }) => {
    const cells = [...values, change].map((cell) => element("td", "number", cell));
    return element("tr", values[0] === values[1] ? "idle" : "", element("td", "name", name), ...cells);
  });
  const table = element("table", "", element("tr", "", ...heads), ...lines);
  const choice = Object.assign(filled(element("div", "parts"), buttons), { id: "parts" });

  const sides = await Promise.all(
    places.map(async (place, side) => {
      const [title, label] = ["AB"[side], element("span", "", labels[side])];
      if (!place) return { node: pane(title, [label], element("p", "sheet", "This side has nothing like it.")) };
      /** @type {View} */
      const view = await unpack(`view-${entries[side][place[0]].index}`);
      const list = assemblyList("ab"[side], view);
      list.found = rowAt(view, place[1]) ?? -1;
      return { node: assemblyPane(title, [label], view, list), list };
    }),
  );
  function onShown() {
    for (const { list } of sides) if (list) list.element.scrollTop = (list.found - 1) * RowList.HEIGHT;
  }
  return { nodes: [element("div", "summary", choice, sheet("changes", [table])), ...sides.map(({ node }) => node)], onShown };
}
