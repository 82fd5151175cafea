// All that the Rust page imports from JavaScript.

export { delMany, getMany, keys, setMany } from "idb-keyval";
export { droppedFiles, pickedFiles, readText } from "./dropped";
export { Editor, wholeText } from "./editor";
export { drawPixels, pickedPixel } from "./pixels";
export { dropOnInput, fileAsSetting, followNumber, onResize, pressShortcut, showLit } from "./widgets";
