// The data that src/inspect/report.rs and src/inspect/page write.

interface InspectReport {
  input: string;
  targets: { cpu: string; kernels: Kernel[]; functions: Code[] }[];
}

interface Size {
  instructions: { total: number };
  code_bytes: number;
  uniform_branches: number;
  divergent_branches: number;
}

/** A kernel, or a function that is called. */
interface Code extends Size {
  name: string;
  title: string;
  loops: { block: string; offset: number; depth: number; place: Place | null; rounds?: number; cost?: Cost }[];
  cost?: Cost;
  costliest?: { offset: number; text: string; place: Place | null; cost: Cost }[];
  explanation: { divergent_branches: Branch[]; vector_peak: Peak; scalar_peak: Peak };
}

interface Kernel extends Code {
  sgprs: number;
  vgprs: number;
  sgpr_spills: number;
  vgpr_spills: number;
  lds_bytes: number;
  scratch_bytes: number;
  waves_per_simd: number;
  limited_by: "wave_slots" | "vgprs" | "sgprs" | "lds";
  calls: number[];
  with_callees: Size;
}

interface Cost {
  runs: number;
  cycles: number;
  stall_cycles: number;
  lds_passes: number;
  least_lds_passes: number;
  used_bytes: number;
  line_bytes: number;
}

interface Comparison {
  labels: string[];
  kernels: { parts: ComparedPart[] }[];
}

interface ComparedPart {
  title: string;
  places: ([entry: number, offset: number] | null)[];
  rows: { name: string; values: string[]; change: string }[];
}

interface Place {
  file: string;
  line: number;
  name: string;
  text: string;
}

interface Branch {
  kind: "if" | "loop";
  block: string | null;
  place: Place | null;
  offset?: number;
  chain: { skipped: number; opcode: string; place: Place | null; reason: string; description: string }[];
}

interface Peak {
  registers: number;
  place: Place | null;
  live: { registers: number; place: Place | null }[];
}

interface View {
  source: { file: string; number: number; name: string; text: string }[];
  assembly: (BlockRow | InstructionRow)[];
  unstructured: GraphNode[];
  structured: GraphNode[];
  pressure: [source: number | null, scalar: number, vector: number][];
  lanes: Lanes | null;
}

interface BlockRow {
  kind: "block";
  number: number | null;
  name: string;
  labels: string[];
  depth: number;
}

interface InstructionRow {
  kind: "instruction";
  offset: number;
  text: string;
  depth: number;
  sources: number[];
  cost?: Cost;
  remark?: { topic: string; text: string };
}

interface GraphNode {
  name: string;
  number: number;
  is_added: boolean;
  instructions: number;
  place: number | null;
  diverges: boolean | null;
  successors: number[];
}

interface Lanes {
  blocks: { row: number; visits: number; lanes: number[] }[];
  path: [block: number, mask: string][];
  is_path_cut: boolean;
}

interface Pass {
  name: string;
  added: number;
  removed: number;
  is_whole: boolean;
  text: string;
}

/** A function on one chip. */
interface Entry {
  index: number;
  chip: string;
  code: Code;
  /** That of a kernel includes its callees. */
  size: Size;
  kernel?: Kernel;
  callees: Entry[];
}

/** What a tab shows. */
interface Subject {
  index: number;
  view: View;
  /** The function itself, and for a kernel those that it calls. */
  reached: Entry[];
  /** Turns to a place in the code of this function, or of another. */
  reveal(target: Target, entry?: Entry): void;
}

type Target = { line: string } | { row: number } | { offset: number };

interface Tab {
  nodes: Node[];
  /** Called once they are in the document. */
  onShown?(): void;
  onKey?(event: KeyboardEvent): void;
}
