// A canvas of pixels, and which of them a click or a key picks.

const MOVES: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  Enter: [0, 0],
};

/** The canvas's parent draws the mark on the picked pixel. */
export function drawPixels(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  rgba: Uint8Array,
  picked?: Uint32Array,
): void {
  Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(rgba), width, height), 0, 0);
  const frame = canvas.parentElement as HTMLElement;
  const [x, y] = picked ?? [width >> 1, height >> 1];
  frame.classList.toggle("picked", !!picked);
  for (const [name, value] of Object.entries({ width, height, x, y })) frame.style.setProperty(`--${name}`, `${value}`);
}

/** The pixel as `X Y`. Shift makes an arrow key go further. */
export function pickedPixel(event: MouseEvent | KeyboardEvent): string | undefined {
  const canvas = event.target as HTMLCanvasElement;
  const { width, height, clientWidth, clientHeight } = canvas;
  let place: number[];
  if (event instanceof MouseEvent) {
    place = [(event.offsetX * width) / clientWidth, (event.offsetY * height) / clientHeight];
  } else {
    const moves = MOVES[event.key];
    if (!moves) return;
    event.preventDefault();
    const from = (axis: number): number => Number(canvas.parentElement?.style.getPropertyValue(axis ? "--y" : "--x"));
    place = moves.map((move, axis) => from(axis) + move * (event.shiftKey ? 16 : 1));
  }
  return place.map((at, axis) => Math.max(0, Math.min(Math.floor(at), (axis ? height : width) - 1))).join(" ");
}
