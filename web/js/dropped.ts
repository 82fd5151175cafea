// Lists the files of a drop or a file picker, folders included, each with its path.

type Found = [path: string, file: File];

export async function droppedFiles(transfer: DataTransfer): Promise<Found[]> {
  // The items are gone after the first await.
  const items = [...transfer.items].map((item) => [item.getAsFile(), item.webkitGetAsEntry()] as const);
  const found = items.map(([file, entry]): Promise<Found[]> | Found[] => {
    if (entry?.isDirectory) return walk(entry);
    return file ? [[file.name, file]] : [];
  });
  return (await Promise.all(found)).flat();
}

export async function pickedFiles(input: HTMLInputElement): Promise<Found[]> {
  const found = [...(input.files ?? [])].map((file): Found => [file.webkitRelativePath || file.name, file]);
  // Otherwise picking the same file again is no change.
  input.value = "";
  return found;
}

async function walk(entry: FileSystemEntry): Promise<Found[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Found[][] = [];
  for (;;) {
    // A folder is read in batches, and an empty one ends it.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(walk))));
  }
}

/** Unlike `File.text`, a reader obeys the byte order mark of UTF-16, in which PowerShell saves its logs. */
export function readText(file: File): Promise<unknown> {
  const reader = new FileReader();
  reader.readAsText(file);
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(reader.result);
    reader.onerror = reject;
  });
}
