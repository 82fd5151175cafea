// Layers of marks that the page paints on the text. They move with edits until they are painted again.

import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutterLineClass } from "@codemirror/view";

/** Offsets in UTF-16 units. */
export type Range = { from: number; to: number };

/** A layer named `line-...` marks the lines where its ranges start; any other marks the ranges. */
export const paint = StateEffect.define<{ layer: string; marks: [Range, string][] }>();

export const layers = StateField.define<Map<string, DecorationSet>>({
  create: () => new Map(),
  update(old, transaction) {
    const painted = transaction.effects.filter((effect) => effect.is(paint));
    if (!transaction.docChanged && painted.length === 0) return old;
    const doc = transaction.newDoc;
    const layers = new Map([...old].map(([layer, marks]) => [layer, marks.map(transaction.changes)]));
    for (const { layer, marks } of painted.map((effect) => effect.value)) {
      const ranges = marks.flatMap(([{ from, to }, style]) => {
        const spec = { class: `${layer}-${style}` };
        if (to > doc.length) return [];
        if (layer.startsWith("line-")) return Decoration.line(spec).range(doc.lineAt(from).from);
        return from < to ? Decoration.mark(spec).range(from, to) : [];
      });
      layers.set(layer, Decoration.set(ranges, true));
    }
    return layers;
  },
  provide: (field) => [
    EditorView.decorations.computeN([field], (state) => [...state.field(field).values()]),
    gutterLineClass.computeN([field], (state) =>
      [...state.field(field)]
        .filter(([layer]) => layer.startsWith("line-"))
        .map(([, marks]) => RangeSet.of(starts(marks).map(([from, name]) => new GutterClass(name).range(from)))),
    ),
  ],
});

/** Gives a marked line's number the same class. */
class GutterClass extends GutterMarker {
  constructor(override readonly elementClass: string) {
    super();
  }
}

/** Where each mark of a layer starts, and its class. */
export function starts(marks: DecorationSet = Decoration.none): [number, string][] {
  const found: [number, string][] = [];
  for (const at = marks.iter(); at.value; at.next()) found.push([at.from, at.value.spec.class]);
  return found;
}
