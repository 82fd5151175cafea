// Completion and search. They are downloaded when the visitor first turns to an editor.

import { acceptCompletion, autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";

export type Complete = (offset: number) => Promise<[from: number, { text: string; detail: string }[]] | null>;

export function aids(complete: Complete): Extension {
  return [
    search({ top: true }),
    autocompletion({ override: [(context) => completions(complete, context)], icons: false, selectOnOpen: false }),
    keymap.of([{ key: "Tab", run: acceptCompletion }, ...searchKeymap]),
  ];
}

async function completions(complete: Complete, context: CompletionContext) {
  if (!context.explicit && !context.matchBefore(/[\w.!%]$/)) return null;
  const found = await complete(context.pos);
  if (!found) return null;
  return { from: found[0], options: found[1].map(({ text, detail }) => ({ label: text, detail })) };
}
