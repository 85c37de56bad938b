// The data that src/inspect/report.rs and src/inspect/page write.

interface InspectReport {
  input: string;
  targets: { cpu: string; kernels: Kernel[] }[];
}

interface Kernel {
  name: string;
  wave_size: number;
  instructions: { total: number };
  code_bytes: number;
  sgprs: number;
  vgprs: number;
  lds_bytes: number;
  scratch_bytes: number;
  waves_per_simd: number;
  limited_by: "wave_slots" | "vgprs" | "sgprs" | "lds";
  uniform_branches: number;
  divergent_branches: number;
  explanation: { divergent_branches: Branch[]; vector_peak: Peak; scalar_peak: Peak };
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
  name: string;
  labels: string[];
  depth: number;
}

interface InstructionRow {
  kind: "instruction";
  offset: number;
  text: string;
  depth: number;
  source: number | null;
  remark?: { topic: string; text: string };
}

interface GraphNode {
  name: string;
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

/** A kernel on one chip, as a tab gets it. */
interface Subject {
  index: number;
  kernel: Kernel;
  waveSize: number;
  view: View;
  /** Turns to the code, at a row of either side. */
  reveal(target: Target): void;
}

interface Target {
  source?: number | null;
  assembly?: number;
}
