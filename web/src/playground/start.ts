// What the page's document holds. Package wasm/playground writes it, and so does the page when it saves itself as a file.

/** A part of the suite file's JSON Schema. */
export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  enum?: (string | number)[];
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  "x-order"?: string[];
}

/** A suite with its cases, to start from. */
export interface Project {
  /** Changes with anything in the project. */
  origin: string;
  title: string;
  suite: string;
  files: Record<string, string>;
  /** The rows as JSON Lines, or where to fetch those. */
  cases?: string;
  cases_url?: string;
  joined_fields?: string[];
}

export interface Start {
  /** The suite from the command line. */
  own?: Project;
  examples: Project[];
  schema: Schema;
  /** Whether there is a server that asks judges. */
  judges: boolean;
  /** The WebAssembly module: where to fetch it, or its bytes, packed. With neither, the server grades. */
  module_url?: string;
  module?: string;
  /** The work that a saved file holds, packed. */
  shared?: string;
  /** The same with its verdicts, in a file that has no module and so cannot grade. */
  recorded?: string;
}
