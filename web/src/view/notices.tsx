import { useState } from "preact/hooks";
import { Notice } from "../components/parts";
import { Inline } from "../components/text";
import { type Run, runs } from "./runs";

/** Says what is amiss with a run's files. An overview shows the run's fault itself. */
export function Notices({ run, withFault = true }: { run: Run; withFault?: boolean }) {
  const [dismissed, setDismissed] = useState<string[]>([]);
  const prefix = runs.length > 1 ? `${run.name}: ` : "";
  const texts = [withFault && run.overview.fault, ...(run.notices ?? [])].flatMap((text) => (text ? [prefix + text] : []));
  return (
    <>
      {texts
        .filter((text) => !dismissed.includes(text))
        .map((text) => (
          <Notice key={text} tone="error" onDismiss={() => setDismissed([...dismissed, text])}>
            <Inline value={text} limit={2000} />
          </Notice>
        ))}
    </>
  );
}
