// Completion and search. They are downloaded when the visitor first turns to an editor.

import { acceptCompletion, autocompletion, CompletionContext, startCompletion } from "@codemirror/autocomplete";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";

export type Complete = (offset: number) => Promise<[from: number, { text: string; detail: string }[]] | null>;

export function aids(complete: Complete): Extension {
  return [
    search({ top: true }),
    autocompletion({ override: [(context) => completions(complete, context)], icons: false, selectOnOpen: false }),
    keymap.of([{ key: "Tab", run: acceptCompletion }, ...searchKeymap]),
  ];
}

/** Offers completions for a word that was begun while this was downloading. */
export function resumeCompletion(view: EditorView): void {
  if (isInWord(new CompletionContext(view.state, view.state.selection.main.head, false))) startCompletion(view);
}

function isInWord(context: CompletionContext): boolean {
  return context.matchBefore(/[\w.!%]$/) !== null;
}

async function completions(complete: Complete, context: CompletionContext) {
  if (!context.explicit && !isInWord(context)) return null;
  const found = await complete(context.pos);
  if (!found) return null;
  return { from: found[0], options: found[1].map(({ text, detail }) => ({ label: text, detail })) };
}
