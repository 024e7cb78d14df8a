// The runs that `assay view` serves. Packages internal/run/viewer and pastrun write these shapes.

import { useLoaded } from "../components/hooks";
import { fetchJSON } from "../components/http";
import { pageData } from "../components/page";
import type { Overview } from "../model";

/** How a saved file of cases is used. */
export interface Saving {
  suite?: string;
  label: string;
  extension: string;
  /** The suite has `outputs`, and a saved file holds the replies itself. */
  joined?: boolean;
  own_checks?: boolean;
}

export interface Description {
  overview: Overview;
  notices?: string[];
  /** Absent where no case can be saved. */
  saving?: Saving;
}

/** It starts with what its summary says. Its causes, spreads and notices need all its files to be read. */
export interface Run extends Description {
  name: string;
  id: string;
}

export const runs = pageData<Run[]>();

export function urlOf(id: string, rest = ""): string {
  return `runs/${id}${rest}`;
}

/** Returns a run as far as it is known yet. */
export function useDescribed(run: Run): Run {
  const { value } = useLoaded(async (signal) => ({ ...run, ...(await fetchJSON<Description>(urlOf(run.id), { signal })) }), [run]);
  return value?.id === run.id ? value : run;
}
