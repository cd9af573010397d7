// What the program hands to a map page, and what the page's parts hand to each other.

declare const luma: any;

interface PackedLayer {
  id: string;
  name: string;
  path: string;
  columns: string[];
  link_columns: number;
  id_column: string;
  time_column: string;
  rows: number;
  all_rows: number;
  preference: string;
  cut_texts: number;
  shapes: { x: number; y: number } | { unit: number } | null;
  tolerance: number;
  states_crs: boolean;
}

interface PackedRun {
  report: RunReport | null;
  notes: string[];
  layers: PackedLayer[];
}

/** A name, longitude, latitude and population. */
type Place = [string, number, number, number];

interface PageData {
  fingerprint: string;
  tiles: string;
  places: Place[];
  runs: PackedRun[];
}

/** How a layer is shown until the reader changes it. Columns go by their names. */
interface Style {
  colour?: string;
  size?: string;
  /** As a multiple of the usual size, so that it shows round what lies on it. */
  leastSize?: number;
  /** Of the ramp and of a plain layer. */
  hue?: "blue" | "orange" | "pink";
  /** What the legend calls rows that have no value, or zero, in the column `colour`. */
  blank?: string;
  /** The column that names a row. */
  label?: string;
  /** The two columns that name a row together. */
  ends?: string[];
  /** What the values of a column count. */
  units?: Record<string, string>;
  /** Rows that agree in these have one shape. */
  merge?: string[];
  /** The columns that such rows add up in. */
  sums?: string[];
  /** Keys that rows share with those of this and other layers, by the key's name. */
  ties?: Record<string, string>;
  /** The key by which the rows take the shapes of another layer's features. */
  borrows?: string;
  /** Its rows are what the other layers' keys name. */
  isFeatures?: boolean;
  /** Each row joins two features. */
  isPairs?: boolean;
  /** A faint background for the other layers. */
  isContext?: boolean;
  /** Rows that agree in this column are parts of one feature. */
  parts?: string;
  /** It starts switched off if one of these layers is on the map. */
  yieldsTo?: string[];
  /** Its lines are tracks. */
  moves?: boolean;
  /** Its lines lie to the right of their direction, so that both ways show. */
  isDirected?: boolean;
  /** Its polygons tile the plane, and one level is shown at a time. */
  isGrid?: boolean;
  /** A column, the value in it that makes a row bold, and what such rows are. */
  bold?: [string, string, string];
  /** A column whose sum is a headline figure. */
  total?: string;
  /** Headline figures: a column, and the names of the rows with each of its values. */
  tallies?: [string, Record<string, string>];
  /** Sets of columns to chart over time, by the set's name. */
  series?: Record<string, string[]>;
  /** Its rows are marked in those charts. */
  marksCharts?: boolean;
  note?: string;
}

/** What the reader has set for a layer. */
interface LayerSettings {
  on: boolean;
  colour: string;
  scale: string;
  size: string;
  sort: string;
  descending: boolean;
  search: string;
  filters: [string, string][];
}

interface Viewpoint {
  longitude: number;
  latitude: number;
  zoom: number;
}

/** All that a reload keeps. */
interface PageState {
  run: number;
  theme?: string;
  viewpoint?: Viewpoint;
  planar?: boolean;
  layers?: LayerSettings[];
  tab?: string;
  /** The first step of the time filter, and the one after its last. */
  window?: [number, number];
  level?: string;
  measure?: string;
  /** A layer's place and a row. */
  chosen?: [number, number];
}

interface Legend {
  title: string;
  source: string;
  /** Its colours, and labels at shares of its length. */
  ramp?: { colours: Colour[]; ticks: [number, string][] };
  keys: [string, Colour][];
  remarks: string[];
}
