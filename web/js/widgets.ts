// What the Run view's files, sliders, shortcuts and listings need of the DOM.

/** A setting travels in the link, so these are small. */
const MAX_FILE_MIB = 4;
const MAX_IMAGE_SIDE = 256;

/** The chosen file as `ControlKind::File` or `ControlKind::Image` describes it. If it will not do, the input says why. */
export async function fileAsSetting(input: HTMLInputElement): Promise<string | undefined> {
  const file = input.files?.[0];
  // Otherwise choosing the same file again is no change.
  input.value = "";
  input.setCustomValidity("");
  if (!file) return;
  try {
    if (input.accept) {
      const { width, data } = shrunk(await createImageBitmap(file));
      return `file:${width}:${await base64(new Blob([data]))}`;
    }
    if (file.size <= MAX_FILE_MIB << 20) return `file:${await base64(file)}`;
    input.setCustomValidity(`That is over the limit of ${MAX_FILE_MIB} MiB.`);
  } catch {
    input.setCustomValidity("The browser could not read that.");
  }
  input.reportValidity();
}

function shrunk(image: ImageBitmap): ImageData {
  const scale = Math.min(1, MAX_IMAGE_SIDE / Math.max(image.width, image.height));
  const [width, height] = [Math.ceil(image.width * scale), Math.ceil(image.height * scale)];
  const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

function base64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });
}

/** Hands a dropped file to the input of the form under it, or an image to the view's first input for one. */
export function dropOnInput(event: DragEvent, view: Element): void {
  const files = event.dataTransfer?.files;
  const input =
    (event.target as Element).closest(".form")?.querySelector<HTMLInputElement>("[type=file]") ??
    (files?.[0]?.type.startsWith("image/") ? view.querySelector<HTMLInputElement>("[accept]") : null);
  if (!input || !files?.length) return;
  event.preventDefault();
  event.stopPropagation();
  input.files = files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Moves the slider after a field to its number. While the slider is in use, its range stays as it is. */
export function followNumber(field: Element, min: string, max: string, step: string, value: string): void {
  const slider = field.nextElementSibling;
  if (slider && slider !== document.activeElement) Object.assign(slider, { min, max, step, value });
}

/** Presses the view's button for a key, unless that is being typed into a field. */
export function pressShortcut(event: KeyboardEvent, view: Element): void {
  if (event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).matches("input, select")) return;
  view.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`)?.click();
}

/** Scrolls a listing, and nothing else, to what the source has lit in it. */
export function showLit(view: Element): void {
  const lit = view.querySelector<HTMLElement>(".lines:not(:hover) .lit");
  const listing = lit?.parentElement;
  if (!lit || !listing) return;
  const top = lit.offsetTop - listing.scrollTop;
  if (top < 0 || top > listing.clientHeight * 0.8) listing.scrollTop = lit.offsetTop - listing.clientHeight / 3;
}

/** Calls back after each layout that gives an element a new size, until the element is removed. */
export function onResize(element: Element, resized: () => void): void {
  new ResizeObserver(resized).observe(element);
}
