// What the server hands to the workbench's page, for `tsc --checkJs`.

/** As in `geoshard --describe`. */
interface DeclaredOption {
  name: string;
  type: string;
  help: string;
  value_name: string;
  default: string;
  choices: string[];
  group: string;
  required: boolean;
  positional: boolean;
  repeatable: boolean;
  usual: boolean;
}

interface DeclaredJob {
  name: string;
  description: string;
  options: DeclaredOption[];
}

interface WorkbenchSetup {
  root: string;
  formats: string[];
  jobs: DeclaredJob[];
}

/** A job's `error` line, or a refusal of the workbench's. */
interface JobError {
  message: string;
  hint?: string;
  options?: string[];
}

/** The text of a form's fields by option. Several values have a line each. */
type FormValues = Record<string, string>;

type JobFile = { job: string } & Record<string, string | string[] | number | boolean>;

interface RunOutline {
  number: number;
  name: string;
  started: number;
  state: "running" | "cancelling" | "done" | "failed" | "cancelled" | "unfinished" | "unreadable";
  job_file: JobFile;
  fault?: string;
}

interface RunFile {
  path: string;
  size: number;
  is_own: boolean;
  is_table: boolean;
}

interface StoredReport {
  ranks: number;
  wall_s: number;
  outputs: { role: string; path: string; rows: number }[];
  counts: Record<string, number>;
  facts: Record<string, string>;
  warnings: string[];
  phases: { peak_memory_bytes: { greatest: number } }[];
}

interface RunDetails extends RunOutline {
  arguments: string[];
  files: RunFile[];
  report: Partial<StoredReport> | null;
  log: {
    progress: { phase: string; fraction: number | null; detail: string } | null;
    warnings: string[];
    error: JobError | null;
    has_summary: boolean;
    other_text: string;
  };
}
