// Where the modelled time of one launch goes.

const NEEDS_LAUNCH = "Give lanec inspect a launch as lanec run takes it: --grid and the kernel's arguments.";

/** @param {number} count */
function compact(count) {
  return count ? Math.round(count).toLocaleString("en", { notation: "compact" }) : "";
}

/** @param {Cost} cost */
function conflicts({ lds_passes, least_lds_passes }) {
  return least_lds_passes ? `${(lds_passes / least_lds_passes).toFixed(1)}×` : "";
}

/** @param {Cost} cost */
function coalescing({ used_bytes, line_bytes }) {
  return line_bytes ? `${Math.round((100 * used_bytes) / line_bytes)}%` : "";
}

/** What is worth saying beside an access. @param {Cost} cost */
function describeWaste(cost) {
  if (cost.lds_passes > cost.least_lds_passes) return `bank conflicts: ${conflicts(cost)} the passes`;
  return cost.used_bytes < cost.line_bytes ? `uses ${coalescing(cost)} of its cache lines` : "";
}

/** @param {Subject} subject */
function timeTab({ reached, reveal }) {
  if (!reached[0].code.cost) return { nodes: [sheet("time", [element("p", "", NEEDS_LAUNCH)])] };
  const total = reached.reduce((sum, { code }) => sum + (code.cost?.cycles ?? 0), 0);

  /** @param {string[]} first @param {Cost} cost @param {Entry} entry @param {number} offset */
  function row([name, second], cost, entry, offset) {
    const share = (100 * cost.cycles) / Math.max(total, 1);
    const cycles = [cost.cycles, cost.stall_cycles].map((count) => Math.round(count).toLocaleString("en"));
    const figures = [`${Math.round(share)}%`, ...cycles, conflicts(cost), coalescing(cost)];
    const cells = [second, ...figures].map((figure) => element("td", "number", figure));
    cells[1].classList.add("heat");
    cells[1].style.setProperty("--share", `${share}%`);
    return linked(element("tr", "", element("td", "quote", name), ...cells), () => reveal({ offset }, entry));
  }

  /** @param {string[]} first @param {Node[]} rows */
  function table([name, second], rows) {
    const heads = [second, "share", "cycles", "stalled", "LDS passes", "lines used"].map((head) => element("th", "number", head));
    return filled(element("table", "figures", element("tr", "", element("th", "", name), ...heads)), rows);
  }

  const parts = reached.flatMap((entry) => [
    row([entry.code.title, ""], /** @type {Cost} */ (entry.code.cost), entry, 0),
    ...entry.code.loops.map(({ block, depth, place, rounds, cost, offset }) => {
      const name = `${"  ".repeat(Math.min(depth, 16))}loop ${block}${place ? ` (${place.name})` : ""}`;
      return row([name, (rounds ?? 0).toLocaleString("en")], /** @type {Cost} */ (cost), entry, offset);
    }),
  ]);
  const instructions = reached
    .flatMap((entry) => (entry.code.costliest ?? []).map((costly) => ({ ...costly, entry })))
    .sort((a, b) => b.cost.cycles - a.cost.cycles)
    .slice(0, 10)
    .map(({ text, place, cost, entry, offset }) => row([text, place?.name ?? ""], cost, entry, offset));
  const lead = "The modelled cycles of one wave of the first work-group, without the turns that other waves take.";
  const tables = [table(["function or loop", "rounds"], parts), table(["instruction", "from"], instructions)];
  return { nodes: [sheet("time", [element("p", "", lead), ...tables])] };
}
