// CodeMirror, as the Rust page uses it. It knows no language: colours, problems, help and completions come from the host.

import { defaultKeymap, history, historyKeymap, isolateHistory, redo, undo } from "@codemirror/commands";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension, type Text } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  hoverTooltip,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import { StyleModule } from "style-mod";
import type { Complete } from "./aids";
import { layers, paint, type Range, starts } from "./marks";
import { painter } from "./painter";
import { followSight } from "./sight";

/** Mirrors `EditorEvent` in ui/editor.rs. */
type EditorEvent =
  | { kind: "edited"; edits: Edit[] }
  | { kind: "cursor" | "definition" | "gutter"; offset: number }
  | { kind: "pointer"; offset: number | null }
  | ({ kind: "shows" } & Range)
  | { kind: "fix"; problem: number; fix: number };

type Edit = Range & { text: string };
type Hover = [Range, title: string, text: string];
type Problem = { range: Range; severity: "note" | "warning" | "error"; message: string; fixes: string[] };

type Host = {
  notify: (event: EditorEvent) => void;
  hover: (offset: number) => Promise<Hover | null>;
  complete: Complete;
};

// A strict Content-Security-Policy forbids the <style> element that CodeMirror would add. For a root
// without a head it adopts a constructed sheet, which the policy allows.
const sheetRoot = {
  ownerDocument: document,
  get adoptedStyleSheets(): CSSStyleSheet[] {
    return document.adoptedStyleSheets;
  },
  set adoptedStyleSheets(sheets: CSSStyleSheet[]) {
    document.adoptedStyleSheets = sheets;
  },
};
const mountStyles = StyleModule.mount;
StyleModule.mount = (_root, modules) => mountStyles(sheetRoot as unknown as ShadowRoot, modules);

const BREAKPOINTS = "line-breakpoint";

const aidsSlot = new Compartment();

export class Editor {
  private readonly view: EditorView;
  private readonly host: Host;
  private aids: Extension = [];

  constructor(parent: HTMLElement, notify: Host["notify"], hover: Host["hover"], complete: Host["complete"]) {
    this.host = { notify, hover, complete };
    this.view = new EditorView({ parent });
    const addAids = async (): Promise<void> => {
      const before = this.view.state.doc;
      const { aids, resumeCompletion } = await import("./aids");
      this.aids = aids(complete);
      this.view.dispatch({ effects: aidsSlot.reconfigure(this.aids) });
      if (this.view.state.doc !== before) resumeCompletion(this.view);
    };
    parent.addEventListener("focusin", addAids, { once: true });
  }

  /** Starts afresh, with nothing to undo. */
  load(text: string): void {
    this.view.setState(EditorState.create({ doc: text, extensions: [extensions(this.host), aidsSlot.of(this.aids)] }));
    this.view.scrollDOM.scrollTo(0, 0);
  }

  snapshot(): Text {
    return this.view.state.doc;
  }

  text(): string {
    return wholeText(this.view.state.doc);
  }

  edit(edits: [Range, string][]): void {
    const changes = edits.map(([range, insert]) => ({ ...range, insert }));
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  undo(): void {
    undo(this.view);
  }

  redo(): void {
    redo(this.view);
  }

  /** Scrolls to a range, and with `select` moves the cursor and the keyboard's focus there. */
  reveal({ from, to }: Range, select: boolean): void {
    if (to > this.view.state.doc.length) return;
    if (select) {
      this.view.dispatch({ selection: { anchor: to, head: from }, scrollIntoView: true, userEvent: "select" });
      this.view.focus();
      return;
    }
    // Only the editor scrolls: on a phone the page must stay on what was tapped.
    const { top, bottom } = this.view.lineBlockAt(from);
    const scroller = this.view.scrollDOM;
    if (top < scroller.scrollTop || bottom > scroller.scrollTop + scroller.clientHeight) {
      scroller.scrollTop = top - scroller.clientHeight / 3;
    }
  }

  paint(layer: string, marks: [Range, string][]): void {
    this.view.plugin(painter)?.add({ effects: paint.of({ layer, marks }) });
  }

  toggleBreakpoint(offset: number): void {
    const { doc } = this.view.state;
    const lines = new Set(this.breakpoints());
    const line = doc.lineAt(offset).number;
    if (!lines.delete(line)) lines.add(line);
    const marks = [...lines].map((number): [Range, string] => [doc.line(number), "set"]);
    this.view.dispatch({ effects: paint.of({ layer: BREAKPOINTS, marks }) });
  }

  breakpoints(): number[] {
    const { state } = this.view;
    return starts(state.field(layers).get(BREAKPOINTS)).map(([from]) => state.doc.lineAt(from).number);
  }

  setProblems(problems: Problem[]): void {
    const length = this.view.state.doc.length;
    const diagnostics = problems.map(
      ({ range, severity, message, fixes }, problem): Diagnostic => ({
        from: Math.min(range.from, length),
        to: Math.min(range.to, length),
        severity: severity === "note" ? "info" : severity,
        message,
        renderMessage: () => prose("span", message),
        actions: fixes.map((name, fix) => ({ name, apply: () => this.host.notify({ kind: "fix", problem, fix }) })),
      }),
    );
    this.view.plugin(painter)?.add(setDiagnostics(this.view.state, diagnostics));
  }

  destroy(): void {
    this.view.destroy();
  }
}

/** Several times quicker than `toString`, which adds line to line. */
export function wholeText(text: Text): string {
  return text.toJSON().join("\n");
}

function extensions(host: Host): Extension {
  const define = (offset: number | null): boolean => {
    if (offset !== null) host.notify({ kind: "definition", offset });
    return offset !== null;
  };
  const gutterClick = (_view: EditorView, line: { from: number }): boolean => {
    host.notify({ kind: "gutter", offset: line.from });
    return false;
  };
  return [
    lineNumbers({ domEventHandlers: { click: gutterClick } }),
    lintGutter(),
    highlightActiveLineGutter(),
    highlightSpecialChars(),
    history(),
    layers,
    painter,
    followSight((range) => host.notify({ kind: "shows", ...range })),
    placeholder("Paste or type here, or drop a file."),
    hoverTooltip((_view, offset, side) => tooltip(host, side < 0 ? Math.max(offset - 1, 0) : offset), {
      hideOnChange: true,
    }),
    keymap.of([
      {
        key: "F9",
        run: (view) => gutterClick(view, view.state.selection.main),
        preventDefault: true,
      },
      { key: "F12", run: (view) => define(view.state.selection.main.head) },
      ...defaultKeymap,
      ...historyKeymap,
      ...lintKeymap,
    ]),
    EditorView.contentAttributes.of({ "aria-label": "Source text", tabindex: "0" }),
    EditorView.updateListener.of((update) => report(host, update)),
    EditorView.domEventHandlers({
      mousemove: (event, view) =>
        void (event.isTrusted && host.notify({ kind: "pointer", offset: characterAt(view, event) })),
      // Lighting up replaces the element under the mouse, and CodeMirror shows no help for one that is gone.
      mouseover: (event) => void event.target?.dispatchEvent(new MouseEvent("mousemove", event)),
      mouseleave: () => host.notify({ kind: "pointer", offset: null }),
      mousedown: (event, view) => (event.ctrlKey || event.metaKey) && define(characterAt(view, event)),
      beforeinput: insertInBulk,
      // The page opens dropped files itself.
      drop: (event) => event.dataTransfer?.types.includes("Files"),
    }),
  ];
}

/** Left to the browser, these are slow for many lines, and Chromium adds inline styles that the policy refuses. */
function insertInBulk({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || !data || (view.state.selection.main.empty && !data.includes("\n"))) return false;
  view.dispatch(view.state.replaceSelection(data), { scrollIntoView: true, userEvent: "input.type" });
  return true;
}

function report(host: Host, update: ViewUpdate): void {
  if (update.docChanged) {
    const edits: Edit[] = [];
    update.changes.iterChanges((from, to, _from, _to, text) => {
      edits.push({ from, to, text: wholeText(text).toWellFormed() });
    });
    host.notify({ kind: "edited", edits });
  }
  // An edit made by the page, such as a flipped bit, leaves the selected row as it is.
  const byUser = ["input", "delete", "move", "select"].some((kind) =>
    update.transactions.some((transaction) => transaction.isUserEvent(kind)),
  );
  if (byUser) host.notify({ kind: "cursor", offset: update.state.selection.main.head });
}

/** The offset of the character under the mouse, unless that is over empty space. */
function characterAt(view: EditorView, event: MouseEvent): number | null {
  const nearest = view.posAtCoords(event);
  if (nearest === null) return null;
  const isUnder = (offset: number): boolean => {
    const box = offset >= 0 ? view.coordsForChar(offset) : null;
    return !!box && box.left <= event.x && event.x <= box.right && Math.abs(event.y - box.top) < view.defaultLineHeight;
  };
  return [nearest, nearest - 1].find(isUnder) ?? null;
}

async function tooltip(host: Host, offset: number) {
  const hover = await host.hover(offset);
  if (!hover) return null;
  const [{ from, to }, title, text] = hover;
  const dom = element("div", "");
  dom.className = "help";
  dom.append(element("pre", title), ...text.split("\n").map((paragraph) => prose("p", paragraph)));
  return { pos: from, end: to, above: true, create: () => ({ dom }) };
}

function element(tag: string, textContent: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent });
}

/** A sentence in which backticks mark code. */
function prose(tag: string, text: string): HTMLElement {
  const dom = element(tag, "");
  dom.append(...text.split("`").map((piece, index) => (index % 2 ? element("code", piece) : piece)));
  return dom;
}
