// The control-flow graph: before and after structurization, or that of a code object.
//
// A block lies one rank below its lowest predecessor. An edge that passes a rank, or goes back, takes a
// track beside the blocks: to the right or to the left.

const NODE = { width: 112, height: 36, gapX: 18, gapY: 34, track: 9, margin: 24 };

/** @param {Subject} subject */
function graphTab({ view, reveal }) {
  const legend = [
    element("span", "divergent", "■ divergent"),
    element("span", "uniform", "■ uniform"),
    element("span", "back", "— back edge"),
    ...(view.unstructured.length ? [element("span", "", "⬚ added")] : []),
  ];
  const blocks = view.assembly.map((row) => (row.kind === "block" ? row : undefined));
  const numbers = new Set(blocks.map((block) => block?.number));

  /** Structurization may hand a block's name on to another. @param {GraphNode} node */
  function open({ number, name, place }) {
    const row = blocks.findIndex((block) => (numbers.has(number) ? block?.number === number : block?.name.split(", ")[0] === name));
    const line = view.source[place ?? -1];
    if (row >= 0) reveal({ row });
    else if (line) reveal({ line: lineKey(line.file, line.number) });
  }

  /** @param {string} id @param {string} title @param {GraphNode[]} nodes @param {Node[]} extras */
  const side = (id, title, nodes, extras) => {
    const drawing = drawGraph(nodes, open);
    const canvas = Object.assign(element("div", "graph", drawing), { id });
    const zoom = element("div", "tools", zoomer(canvas, drawing));
    return pane(title, [element("span", "", counted(nodes.length, "block")), ...extras, zoom], canvas);
  };
  const nodes = view.unstructured.length
    ? [side("before", "Before structurization", view.unstructured, []), side("after", "After", view.structured, legend)]
    : [side("after", "Machine code", view.structured, legend)];
  // The entry is in the middle of its rank, however wide the tracks are.
  function onShown() {
    for (const node of nodes) node.querySelector("g")?.scrollIntoView({ block: "end", inline: "center" });
  }
  return { nodes, onShown };
}

/** A slider that keeps the middle of `canvas` where it is. @param {HTMLElement} canvas @param {SVGElement} drawing */
function zoomer(canvas, drawing) {
  const slider = Object.assign(element("input", ""), { type: "range", min: -4, max: 0, step: "any", value: 0 });
  slider.title = "Zoom";
  slider.addEventListener("input", () => {
    const x = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
    const y = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
    drawing.style.zoom = String(2 ** slider.valueAsNumber);
    canvas.scrollTo(x * canvas.scrollWidth - canvas.clientWidth / 2, y * canvas.scrollHeight - canvas.clientHeight / 2);
  });
  return slider;
}

/**
 * Each block's rank and its centre, counted from the middle of that rank.
 * @param {GraphNode[]} nodes
 */
function placeNodes(nodes) {
  const places = nodes.map(() => ({ rank: 0, x: 0, pull: 0, predecessors: 0 }));
  /** @type {number[][]} */
  const ranks = [];
  nodes.forEach(({ successors }, index) => {
    const { rank } = places[index];
    ranks[rank] ??= [];
    ranks[rank].push(index);
    for (const next of successors.filter((next) => next > index)) {
      places[next].rank = Math.max(places[next].rank, rank + 1);
    }
  });
  for (const rank of ranks) {
    /** @param {number} index */
    const wish = (index) => places[index].pull / Math.max(1, places[index].predecessors);
    /** A latch goes to the left, where its edge leaves. @param {number} index */
    const isLatch = (index) => Number(nodes[index].successors.some((next) => next <= index));
    rank.sort((a, b) => isLatch(b) - isLatch(a) || wish(a) - wish(b));
    rank.forEach((index, order) => {
      places[index].x = (order - (rank.length - 1) / 2) * (NODE.width + NODE.gapX);
      for (const next of nodes[index].successors) {
        places[next].pull += places[index].x;
        places[next].predecessors += 1;
      }
    });
  }
  return { places, widths: ranks.map((rank) => rank.length * (NODE.width + NODE.gapX) - NODE.gapX) };
}

/**
 * Lets shorter edges take the tracks nearer to the blocks. `taken` has the outermost one in each rank.
 * @param {number[]} taken @param {number} first @param {number} last
 */
function takeTrack(taken, first, last) {
  let track = 0;
  for (let rank = first; rank <= last; rank++) track = Math.max(track, taken[rank] + NODE.track);
  taken.fill(track, first, last + 1);
  return track;
}

/** @param {GraphNode[]} nodes @param {(node: GraphNode) => void} open */
function drawGraph(nodes, open) {
  const { places, widths } = placeNodes(nodes);
  /** @param {number} rank */
  const top = (rank) => NODE.margin + rank * (NODE.height + NODE.gapY);
  const [left, right] = [0, 1].map(() => widths.map((width) => width / 2 + NODE.track));
  const edges = nodes.flatMap(({ successors }, from) => successors.map((to) => [places[from], places[to]]));
  edges.sort(([a, b], [c, d]) => Math.abs(a.rank - b.rank) - Math.abs(c.rank - d.rank));

  const paths = edges.map(([from, to]) => {
    const [start, end, bend] = [top(from.rank) + NODE.height, top(to.rank), NODE.gapY / 2];
    const isBack = to.rank <= from.rank;
    let d = `M${from.x} ${start}C${from.x} ${start + bend} ${to.x} ${end - bend} ${to.x} ${end}`;
    if (to.rank !== from.rank + 1) {
      const x = isBack ? -takeTrack(left, to.rank, from.rank) : takeTrack(right, from.rank + 1, to.rank - 1);
      const aside = (isBack ? -NODE.width : NODE.width) / 4;
      d = `M${from.x + aside} ${start}v${bend - 6}H${x}V${end - bend + 3}H${to.x + aside}V${end}`;
    }
    return shape("path", { d, class: isBack ? "back" : "", "marker-end": "url(#arrow)" });
  });

  const boxes = nodes.map(({ name, instructions, diverges, is_added }, index) => {
    const { x, rank } = places[index];
    const branch = diverges === null ? "" : diverges ? "divergent" : "uniform";
    const box = shape(
      "g",
      { transform: `translate(${x} ${top(rank)})`, class: `${branch} ${is_added ? "synthetic" : ""}` },
      shape("title", {}, name),
      shape("rect", { x: -NODE.width / 2, width: NODE.width, height: NODE.height, rx: 5 }),
      shape("text", { y: 16 }, name.length > 14 ? `${name.slice(0, 13)}…` : name),
      shape("text", { y: 29, class: "size" }, counted(instructions, "instr")),
    );
    box.addEventListener("click", () => open(nodes[index]));
    return box;
  });

  const [before, after] = [left, right].map((taken) => taken.reduce((a, b) => Math.max(a, b), 0) + NODE.margin);
  const [width, height] = [before + after, top(widths.length)];
  const marker = { id: "arrow", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" };
  const arrow = shape("marker", marker, shape("path", { d: "M0 0L6 3L0 6z" }));
  return filled(shape("svg", { width, height, viewBox: `${-before} 0 ${width} ${height}` }, arrow), paths.concat(boxes));
}
