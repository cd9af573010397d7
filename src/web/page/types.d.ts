// What the program hands to the pages, for `tsc --checkJs`.

declare const deck: any;

type Row = Record<string, any>;
type Colour = number[];

interface Spread {
  least: number;
  mean: number;
  greatest: number;
}

interface RunReport {
  job: string;
  ranks: number;
  wall_s: number;
  options: Record<string, string[]>;
  inputs: { role: string; path: string; rows: number }[];
  outputs: { role: string; path: string; rows: number }[];
  counts: Record<string, number>;
  facts: Record<string, string>;
  warnings: string[];
  phases: { name: string; wall_s: Spread; peak_memory_bytes: Spread }[];
}

/** A heading, then pairs of name and value. */
type Tip = [string, ...[string, string | number][]];
