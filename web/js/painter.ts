// Gathers what the page paints in the editor into one transaction, since each one can force a layout.

import type { TransactionSpec } from "@codemirror/state";
import { type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

class Painter {
  private waiting: TransactionSpec[] = [];
  /** A frame that draws new text, and its results, has enough to do. Marks follow in the next. */
  private isFrameBusy = false;

  constructor(private readonly view: EditorView) {}

  add(spec: TransactionSpec): void {
    if (this.waiting.push(spec) === 1) queueMicrotask(() => this.paint());
  }

  update({ docChanged, viewportChanged }: ViewUpdate): void {
    // They are of the old text, and the page paints the new one afresh.
    if (docChanged) this.waiting = [];
    if (this.isFrameBusy || !(docChanged || viewportChanged)) return;
    this.isFrameBusy = true;
    requestAnimationFrame(() =>
      requestAnimationFrame(() => {
        this.isFrameBusy = false;
        this.paint();
      }),
    );
  }

  destroy(): void {
    this.waiting = [];
  }

  private paint(): void {
    if (!this.isFrameBusy && this.waiting.length > 0) this.view.dispatch(...this.waiting.splice(0));
  }
}

export const painter = ViewPlugin.fromClass(Painter);
