// What every page begins with: the style sheet, the data in its document, and its top bar.

import { type ComponentChildren, render } from "preact";
import "./base.css";

/** Shows a page. */
export function mount(page: ComponentChildren) {
  render(page, document.getElementById("page") as HTMLElement);
}

/** Returns the JSON that Go wrote into the document. */
export function pageData<Data>(): Data {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}

/** The bar across the top: "assay", the page's name, and the page's own controls. */
export function TopBar({ name, children }: { name: string; children?: ComponentChildren }) {
  return (
    <header class="bar">
      <h1 class="brand">
        assay <span>{name}</span>
      </h1>
      {children}
    </header>
  );
}
