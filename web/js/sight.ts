// Which text is in sight. CodeMirror draws about three times as much, and colouring all of it slows every keystroke.

import type { Extension } from "@codemirror/state";
import { type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { Range } from "./marks";

/** Enough for a notch of the mouse wheel. */
const SPARE_LINES = 6;

/** Calls back with the range of the lines in sight, whenever that may have changed. */
export function followSight(shows: (range: Range) => void): Extension {
  class Sight {
    /** Line numbers, which an edit leaves as they are. Until they are measured, a screenful. */
    private lines = { first: 1, last: 60 };

    constructor(readonly view: EditorView) {
      this.report();
    }

    update({ docChanged, geometryChanged }: ViewUpdate): void {
      if (docChanged) this.report();
      if (geometryChanged) this.view.requestMeasure({ key: this, read: () => this.measure() });
    }

    measure(): void {
      const { scrollTop, clientHeight } = this.view.scrollDOM;
      const lineAt = (height: number) => this.view.state.doc.lineAt(this.view.lineBlockAtHeight(height).from).number;
      const [top, bottom] = [lineAt(scrollTop), lineAt(scrollTop + clientHeight)];
      const margin = SPARE_LINES / 2;
      if (Math.max(top - margin, 1) >= this.lines.first && bottom + margin <= this.lines.last) return;
      this.lines = { first: top - SPARE_LINES, last: bottom + SPARE_LINES };
      this.report();
    }

    private report(): void {
      const { doc } = this.view.state;
      const line = (number: number) => doc.line(Math.min(Math.max(number, 1), doc.lines));
      shows({ from: line(this.lines.first).from, to: line(this.lines.last).to });
    }
  }
  return ViewPlugin.fromClass(Sight, {
    eventObservers: {
      scroll() {
        this.measure();
      },
    },
  });
}
