// Files going into a page and out of it.

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

export function download(name: string, content: BlobPart) {
  const link = document.createElement("a");
  link.download = name;
  // With a type of text, some browsers would add ".txt" to the name.
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.click();
  // The browser reads it after this returns.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Is given the first file, and then all that came with it. */
type OnFile = (file: File, all: File[]) => void;

interface FileButtonProps {
  onFile: OnFile;
  multiple?: boolean;
  accept?: string;
  /** The id of the hidden field. */
  id?: string;
  children: ComponentChildren;
}

/** A button that asks for a file. The same file can be chosen twice. */
export function FileButton({ onFile, multiple, accept, id, children }: FileButtonProps) {
  const field = useRef<HTMLInputElement>(null);
  const take = (input: HTMLInputElement) => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length > 0) onFile(files[0], files);
  };
  return (
    <>
      <button type="button" onClick={() => field.current?.click()}>
        {children}
      </button>
      <input ref={field} id={id} type="file" multiple={multiple} accept={accept} hidden onChange={(event) => take(event.currentTarget)} />
    </>
  );
}

/** Takes a file that is dropped anywhere on the page. Returns whether one is being dragged over it. */
export function useFileDrop(onFile: OnFile): boolean {
  const [isOver, setOver] = useState(false);
  const latest = useRef(onFile);
  latest.current = onFile;
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      // An editor would paste the file's text as well.
      event.stopPropagation();
      setOver(event.type === "dragenter" || event.type === "dragover");
      const file = event.dataTransfer.files[0];
      if (event.type === "drop" && file) latest.current(file, [...event.dataTransfer.files]);
    };
    // Without dragenter, a drop is refused if the page has just changed under the pointer.
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) {
      addEventListener(type, onDrag, { signal: listening.signal, capture: true });
    }
    return () => listening.abort();
  }, []);
  return isOver;
}
