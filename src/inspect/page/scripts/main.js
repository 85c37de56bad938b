// The table of kernels, and the choice of a kernel and a tab. That choice is the address's fragment,
// so the browser's history and bookmarks work.

const LIMITS = { wave_slots: "wave slots", vgprs: "VGPRs", sgprs: "SGPRs", lds: "LDS" };

/** @type {[string, (kernel: Kernel) => number | string][]} */
const FIGURES = [
  ["instructions", (kernel) => kernel.instructions.total],
  ["code bytes", (kernel) => kernel.code_bytes],
  ["SGPRs", (kernel) => kernel.sgprs],
  ["VGPRs", (kernel) => kernel.vgprs],
  ["LDS bytes", (kernel) => kernel.lds_bytes],
  ["scratch bytes", (kernel) => kernel.scratch_bytes],
  ["waves per SIMD", (kernel) => kernel.waves_per_simd],
  ["limited by", (kernel) => LIMITS[kernel.limited_by]],
  ["uniform branches", (kernel) => kernel.uniform_branches],
  ["divergent branches", (kernel) => kernel.divergent_branches],
];

/** @type {Record<string, (subject: Subject, target: Target) => Node[] | Promise<Node[]>>} */
const TABS = {
  Code: codeTab,
  "Control flow": graphTab,
  Divergence: divergenceTab,
  Registers: pressureTab,
  Passes: passesTab,
  Lanes: lanesTab,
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

/** @param {number} kernel @param {string} tab @param {Target} [target] */
function go(kernel, tab, target = {}) {
  const fields = Object.entries({ kernel, tab, ...target }).filter(([, value]) => value !== null);
  location.hash = new URLSearchParams(fields.map(([name, value]) => [name, String(value)])).toString();
}

/** @param {{ index: number, cpu: string, kernel: Kernel }[]} entries */
function kernelsTab(entries) {
  /** @type {[string, (entry: (typeof entries)[0]) => number | string][]} */
  const columns = [
    ["kernel", (entry) => entry.kernel.name],
    ["chip", (entry) => entry.cpu],
  ];
  for (const [name, figure] of FIGURES) columns.push([name, (entry) => figure(entry.kernel)]);
  /** @param {number | string} value */
  const align = (value) => (typeof value === "number" ? "number" : "");
  const body = element("tbody", "");

  /** @param {typeof entries} order */
  function list(order) {
    const rows = order.map((entry) => {
      const cells = columns.map(([, value]) => element("td", align(value(entry)), value(entry).toLocaleString("en")));
      return linked(element("tr", "", ...cells), () => go(entry.index, "Code"));
    });
    body.replaceChildren();
    filled(body, rows);
  }

  const heads = columns.map(([name, value]) =>
    linked(element("th", align(value(entries[0])), name), () =>
      list(entries.toSorted((a, b) => +value(b) - +value(a) || String(value(a)).localeCompare(String(value(b))))),
    ),
  );
  list(entries);
  const table = element("table", "kernels", element("thead", "", element("tr", "", ...heads)), body);
  return [element("div", "sheet", table)];
}

async function start() {
  /** @type {InspectReport} */
  const report = await unpack("report");
  const entries = report.targets
    .flatMap(({ cpu, kernels }) => kernels.map((kernel) => ({ cpu, waveSize: kernel.wave_size, kernel })))
    .map((entry, index) => ({ ...entry, index }));
  byId("input").textContent = report.input.replace(/.*[/\\]/, "");
  byId("input").title = report.input;
  document.title = `${report.input} – lanec inspect`;
  if (!entries.length) return byId("main").replaceChildren(element("p", "sheet", "The module has no kernel."));

  const chooser = /** @type {HTMLSelectElement} */ (byId("kernel"));
  filled(
    chooser,
    entries.map(({ cpu, kernel }) => element("option", "", `${kernel.name} on ${cpu}`)),
  );
  const buttons = ["Kernels", ...Object.keys(TABS)].map((tab) =>
    linked(element("button", "", tab), () => go(chooser.selectedIndex, tab)),
  );
  byId("tabs").append(...buttons);
  /** @type {{ index: number, view: Promise<View> } | undefined} */
  let unpacked;

  async function show() {
    const fragment = location.hash;
    const fields = new URLSearchParams(fragment.slice(1));
    const { index, kernel, waveSize } = entries[Number(fields.get("kernel"))] ?? entries[0];
    const tab = fields.get("tab") ?? (entries.length > 1 ? "Kernels" : "Code");
    chooser.selectedIndex = index;
    chooser.onchange = () => go(chooser.selectedIndex, tab === "Kernels" ? "Code" : tab);
    for (const button of buttons) button.ariaCurrent = String(button.textContent === tab);
    if (!Object.hasOwn(TABS, tab)) {
      byId("figures").replaceChildren("Click a kernel to open it, or a column's head to sort by that.");
      return byId("main").replaceChildren(...kernelsTab(entries));
    }

    if (unpacked?.index !== index) unpacked = { index, view: unpack(`view-${index}`) };
    const view = await unpacked.view;
    /** @param {"source" | "assembly"} side */
    const row = (side) => (Object.hasOwn(view[side], fields.get(side) ?? "") ? Number(fields.get(side)) : undefined);
    /** @type {Subject} */
    const subject = { index, kernel, waveSize, view, reveal: (target) => go(index, "Code", target) };
    const content = await TABS[tab](subject, { source: row("source"), assembly: row("assembly") });
    if (fragment !== location.hash) return;
    const figures = FIGURES.map(([name, figure]) =>
      element("span", "", `${name} `, element("b", "", figure(kernel).toLocaleString("en"))),
    );
    byId("figures").replaceChildren(...figures);
    byId("main").replaceChildren(...content);
  }

  addEventListener("hashchange", show);
  await show();
}

start();
