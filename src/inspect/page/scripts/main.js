// The table of kernels, and the choice of a function and a tab.

const LIMITS = { wave_slots: "wave slots", vgprs: "VGPRs", sgprs: "SGPRs", lds: "LDS" };

/** A function that is called has only some. @type {[string, (entry: Entry) => number | string | undefined][]} */
const FIGURES = [
  ["instructions", ({ size }) => size.instructions.total],
  ["code bytes", ({ size }) => size.code_bytes],
  ["SGPRs", ({ kernel }) => kernel?.sgprs],
  ["VGPRs", ({ kernel }) => kernel?.vgprs],
  ["SGPR spills", ({ kernel }) => kernel?.sgpr_spills],
  ["VGPR spills", ({ kernel }) => kernel?.vgpr_spills],
  ["LDS bytes", ({ kernel }) => kernel?.lds_bytes],
  ["scratch bytes", ({ kernel }) => kernel?.scratch_bytes],
  ["waves per SIMD", ({ kernel }) => kernel?.waves_per_simd],
  ["limited by", ({ kernel }) => kernel && LIMITS[kernel.limited_by]],
  ["uniform branches", ({ size }) => size.uniform_branches],
  ["divergent branches", ({ size }) => size.divergent_branches],
  ["called functions", ({ kernel }) => kernel?.calls.length],
];

/** @type {Record<string, (subject: Subject) => Tab | Promise<Tab>>} */
const TABS = {
  Code: codeTab,
  "Control flow": graphTab,
  Divergence: divergenceTab,
  Registers: pressureTab,
  Passes: passesTab,
  Lanes: lanesTab,
  Time: timeTab,
};

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function unpack(id) {
  const bytes = Uint8Array.from(atob(byId(id).textContent ?? ""), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** For each target, its kernels and then the functions that they call. @param {InspectReport} report @param {boolean} hasSides */
function entriesOf({ targets }, hasSides) {
  let count = 0;
  return targets.map(({ cpu, kernels, functions }, side) => {
    const chip = hasSides ? `${cpu} (${"AB"[side]})` : cpu;
    /** @type {Entry[]} */
    const entries = [
      ...kernels.map((kernel) => ({ index: count++, chip, code: kernel, size: kernel.with_callees, kernel, callees: [] })),
      ...functions.map((code) => ({ index: count++, chip, code, size: code, callees: [] })),
    ];
    kernels.forEach(({ calls }, index) => {
      entries[index].callees = calls.map((callee) => entries[kernels.length + callee]);
    });
    return entries;
  });
}

/** The same function on another chip has the same input. @param {Entry} from @param {Entry} to @param {Fields} changes */
function turnTo(from, to, changes) {
  const inInput = from.code.name === to.code.name ? {} : { line: null, "top-source": null };
  address.go({ ...(from === to ? {} : { ...PLACES_IN_CODE, ...inInput }), kernel: to.index, ...changes });
}

/** @param {Entry[]} entries @param {Entry} current @returns {Tab} */
function kernelsTab(entries, current) {
  /** @type {typeof FIGURES} */
  const columns = [["kernel", ({ code }) => code.title], ["chip", ({ chip }) => chip], ...FIGURES];
  const [sorted, isReversed] = [address.index("sort", columns.length), address.get("order") === "reversed"];
  /** @param {number} column */
  const isNumber = (column) => typeof columns[column][1](entries[0]) === "number";
  const order = [...entries];
  if (sorted !== undefined) {
    const value = columns[sorted][1];
    order.sort((a, b) => Number(value(b)) - Number(value(a)) || String(value(a)).localeCompare(String(value(b))));
    if (isReversed) order.reverse();
  }
  const heads = columns.map(([name], column) => {
    const head = element("th", isNumber(column) ? "number" : "", name);
    if (column === sorted) head.ariaSort = isNumber(column) === isReversed ? "ascending" : "descending";
    return linked(head, () => address.go({ sort: column, order: column === sorted && !isReversed ? "reversed" : null }));
  });
  const rows = order.map((entry) => {
    const cells = columns.map(([, value], column) => element("td", isNumber(column) ? "number" : "", value(entry)?.toLocaleString("en") ?? ""));
    cells[0].title = entry.code.name;
    return linked(element("tr", "", ...cells), () => turnTo(current, entry, { tab: "Code" }));
  });
  const table = element("table", "figures kernels", element("thead", "", element("tr", "", ...heads)), filled(element("tbody", ""), rows));
  return { nodes: [sheet("kernels", [table])], onShown: () => heads[sorted ?? -1]?.focus({ preventScroll: true }) };
}

/** @param {Entry} entry */
function figuresOf(entry) {
  return FIGURES.flatMap(([name, figure]) => {
    const value = figure(entry)?.toLocaleString("en");
    return value === undefined ? [] : [element("span", "", `${name} `, element("b", "", value))];
  });
}

async function start() {
  /** @type {[InspectReport, Comparison | null]} */
  const [report, comparison] = await Promise.all([unpack("report"), unpack("comparison")]);
  const sides = entriesOf(report, comparison !== null);
  const entries = sides.flat();
  byId("input").textContent = comparison ? "lanec diff" : report.input.replace(/.*[/\\]/, "");
  byId("input").title = report.input;
  document.title = `${report.input} – lanec`;
  if (!entries.length) return byId("main").replaceChildren(element("p", "sheet", "The module has no kernel."));

  const kernels = entries.filter(({ kernel }) => kernel);
  const chooser = /** @type {HTMLSelectElement} */ (byId("kernel"));
  filled(
    chooser,
    entries.map(({ code, chip, kernel }) => element("option", "", `${code.title}${kernel ? "" : " (called)"} on ${chip}`)),
  );
  const overviews = comparison ? ["Compare", "Kernels"] : ["Kernels"];
  const buttons = [...overviews, ...Object.keys(TABS)].map((tab) => linked(element("button", "", tab), () => address.go({ tab })));
  byId("tabs").append(...buttons);
  /** @type {{ index: number, view: Promise<View> } | undefined} */
  let unpacked;
  /** @type {Tab | undefined} */
  let shown;
  let requests = 0;

  /** @param {string} tab @param {Entry} entry @returns {Promise<[Tab, (Node | string)[]]>} */
  async function draw(tab, entry) {
    if (tab === "Kernels") return [kernelsTab(kernels, entry), ["Click a kernel to open it, or a column's head to sort by that."]];
    if (comparison && tab === "Compare") return [await comparisonTab(comparison, sides), ["Choose a kernel or a loop."]];
    if (unpacked?.index !== entry.index) unpacked = { index: entry.index, view: unpack(`view-${entry.index}`) };
    /** @type {Subject["reveal"]} */
    const reveal = (target, to = entry) =>
      turnTo(entry, to, { tab: "Code", line: null, row: null, offset: null, "top-source": null, "top-assembly": null, ...target });
    const subject = { index: entry.index, view: await unpacked.view, reached: [entry, ...entry.callees], reveal };
    return [await TABS[tab](subject), figuresOf(entry)];
  }

  async function show() {
    const request = ++requests;
    const entry = entries[address.index("kernel", entries.length) ?? 0];
    const usual = comparison || kernels.length > 1 ? overviews[0] : "Code";
    const tab = buttons.find((button) => button.textContent === address.get("tab"))?.textContent ?? usual;
    const [content, figures] = await draw(tab, entry);
    if (request !== requests) return;
    shown = content;
    chooser.selectedIndex = entry.index;
    chooser.onchange = () => turnTo(entry, entries[chooser.selectedIndex], { tab: overviews.includes(tab) ? "Code" : tab });
    for (const button of buttons) button.ariaCurrent = String(button.textContent === tab);
    byId("figures").replaceChildren(...figures);
    byId("main").replaceChildren(...content.nodes);
    content.onShown?.();
    address.restoreScrolling(byId("main"));
  }

  addEventListener("keydown", (event) => shown?.onKey?.(event));
  addEventListener("hashchange", show);
  await show();
}

start();
