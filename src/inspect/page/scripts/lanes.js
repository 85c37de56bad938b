// The lanes that were active in each block, in one launch on the emulator.

/** @param {Subject} subject */
function lanesTab({ view, reveal }) {
  if (!view.lanes) return { nodes: [sheet("lanes", [element("p", "", NEEDS_LAUNCH)])] };
  const waveSize = view.lanes.blocks[0]?.lanes.length ?? 64;
  const { blocks, path, is_path_cut } = view.lanes;

  /** @param {(lane: number) => number} share @param {number} block @param {string[]} figures */
  function row(share, block, figures) {
    const strip = element("span", "strip");
    strip.style.setProperty("--lane", waveSize === 32 ? "7px" : "3px");
    for (let lane = 0; lane < waveSize; lane++) {
      // A lane that was ever active must not look idle.
      const strength = share(lane) && 25 + 75 * share(lane);
      strip.appendChild(element("i", "")).style.setProperty("--share", `${strength}%`);
    }
    const heading = /** @type {BlockRow} */ (view.assembly[blocks[block].row]);
    const cells = figures.map((figure) => element("span", "gutter", figure));
    return element("div", "", ...cells, strip, bars(heading.depth), heading.name);
  }

  /** @param {number} index */
  function drawBlock(index) {
    const { visits, lanes } = blocks[index];
    const mean = visits ? (lanes.reduce((a, b) => a + b) / visits).toFixed(1) : "";
    const runs = visits.toLocaleString("en", { notation: "compact" });
    return row((lane) => (visits ? lanes[lane] / visits : 0), index, [runs, mean]);
  }

  /** @param {number} index */
  function drawStep(index) {
    const mask = BigInt(`0x${path[index][1]}`);
    const active = [...mask.toString(2)].filter((bit) => bit === "1").length;
    return row((lane) => Number((mask >> BigInt(lane)) & 1n), path[index][0], [String(index + 1), String(active)]);
  }

  const all = new RowList("blocks", blocks.length, drawBlock, (index) => reveal({ row: blocks[index].row }));
  const first = new RowList("path", path.length, drawStep, (index) => reveal({ row: blocks[path[index][0]].row }));
  /** @param {RowList} list @param {string} firstColumn */
  const withHeads = (list, firstColumn) => {
    const cells = [firstColumn, "lanes"].map((head) => element("span", "gutter", head));
    return element("div", "pane", element("div", "heads", ...cells, `lane 0 to ${waveSize - 1}`), list.element);
  };
  const order = is_path_cut ? `its first ${counted(path.length, "block")}` : "its blocks, in the order that it ran them";
  const nodes = [
    pane("All waves", [element("span", "", "the stronger a lane, the more often it was active")], withHeads(all, "runs")),
    pane("The first wave", [element("span", "", order)], withHeads(first, "step")),
  ];
  return { nodes };
}
