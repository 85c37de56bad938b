// How many values are live along a function, and which at the peak.

/** @param {Subject} subject */
function pressureTab(subject) {
  const { code, kernel } = subject.reached[0];
  const when = subject.view.unstructured.length ? ", before allocation" : "";
  /** @param {string} title @param {1 | 2} bank @param {Peak} peak @param {number} [given] @param {number} [spills] */
  const side = (title, bank, peak, given, spills) => {
    const children = [...plot(subject, bank, peak.registers, given), ...spillList(subject, bank, spills), peakTable(subject, peak)];
    return pane(title, [element("span", "", `live after each instruction${when}`)], element("div", "sheet", ...children));
  };
  const nodes = [
    side("Vector registers", 2, code.explanation.vector_peak, kernel?.vgprs, kernel?.vgpr_spills),
    side("Scalar registers", 1, code.explanation.scalar_peak, kernel?.sgprs, kernel?.sgpr_spills),
  ];
  return { nodes };
}

/** @param {Subject} subject @param {1 | 2} bank @param {number} [slots] */
function spillList({ view, reveal }, bank, slots) {
  const pattern = bank === 1 ? /^\w+ (s|vcc)/ : /^\w+ [va]\d/;
  const rows = [...view.assembly.keys()].filter((index) => {
    const row = view.assembly[index];
    return row.kind === "instruction" && row.remark?.topic === "spill" && pattern.test(row.remark.text);
  });
  if (!slots && !rows.length) return [];
  const first = linked(element("button", "", "Show the first"), () => reveal({ row: rows[0] }));
  const figures = [slots ? counted(slots, "slot") : "", rows.length ? counted(rows.length, "transfer") : ""];
  return [element("h2", "spill", `Spills: ${figures.filter(Boolean).join(", ")} `, rows.length ? first : "")];
}

/** @param {Subject} subject @param {1 | 2} bank @param {number} peak @param {number} [given] */
function plot({ view, reveal }, bank, peak, given) {
  const points = view.pressure;
  if (!points.length) return [];
  // Each column stands for the highest of its instructions, so that no peak is lost.
  const columns = Math.min(points.length, 600);
  const highest = new Array(columns).fill(-1);
  points.forEach((point, index) => {
    const column = Math.floor((index * columns) / points.length);
    if (highest[column] < 0 || point[bank] > points[highest[column]][bank]) highest[column] = index;
  });

  const ceiling = Math.max(peak, given ?? 1) * 1.15;
  const steps = highest.map((index) => `V${ceiling - points[index][bank]}h1`).join("");
  const area = shape("path", { class: "area", d: `M0 ${ceiling}${steps}V${ceiling}` });
  const frame = { viewBox: `0 0 ${columns} ${ceiling}`, preserveAspectRatio: "none" };
  /** @param {number} count @param {string} label @param {boolean} isGiven */
  const level = (count, label, isGiven) => {
    const y = `${100 * (1 - count / ceiling)}%`;
    const side = { x: isGiven ? "100%" : 2, "text-anchor": isGiven ? "end" : "start" };
    const line = shape("line", { x2: "100%", y1: y, y2: y, class: isGiven ? "given" : "" });
    return [line, shape("text", { ...side, y, dy: isGiven ? -4 : 12 }, label)];
  };
  const half = Math.round(peak / 2);
  const canvas = shape(
    "svg",
    { class: `plot ${bank === 2 ? "vector" : "scalar"}` },
    shape("svg", frame, area),
    ...level(half, String(half), false),
    ...level(peak, `peak ${peak}`, false),
    ...(given === undefined ? [] : level(given, `the kernel takes ${given}`, true)),
  );

  const readout = element("div", "readout", "Point at the plot to see a line; click to go there.");
  /** @param {MouseEvent} event */
  const pointAt = (event) => {
    const { left, width } = canvas.getBoundingClientRect();
    const column = Math.floor(((event.clientX - left) / width) * columns);
    return points[highest[Math.max(0, Math.min(columns - 1, column))]];
  };
  canvas.addEventListener("mousemove", (event) => {
    const point = pointAt(event);
    const line = point[0] === null ? null : view.source[point[0]];
    readout.textContent = `${point[bank]} live${line ? ` after ${line.name}: ${line.text.trim()}` : ""}`;
  });
  canvas.addEventListener("click", (event) => {
    const line = view.source[pointAt(event)[0] ?? -1];
    if (line) reveal({ line: lineKey(line.file, line.number) });
  });
  return [canvas, readout];
}
