// Reads the files of a directory into one Blob for the worker. The engine decides which files it needs.
import { waitForTask } from "../../ui/task-queue.js";
import { session } from "../../state/session.js";
import { isZip } from "./entry.js";

/**
 * @import { ResponseOf } from "../../client/core.js"
 * @import { LocalizedError, OpenProjectRequest, ProjectProgress } from "../../client/protocol.d.ts"
 *
 * @typedef {{ path: string, size: number, file?: File }} ListedFile
 * @typedef {{ request: Partial<OpenProjectRequest>, attachment: Blob, name: string, error?: LocalizedError }} Contents
 */

/** Chromium handles the responses for one batch of directory entries in a single task. */
const LIST_BATCH_SIZE = 10;
const READ_BATCH_SIZE = 100;

class FileLister {
  /** @type {ListedFile[]} */
  files = [];
  /** @type {Map<string, boolean>} */
  #skippedNames = new Map();
  #onBatch;
  #maxFileCount = session.core.call("inputLimits").maxProjectFiles;

  /** @param {(fileCount: number) => void} onBatch may throw, to cancel */
  constructor(onBatch) {
    this.#onBatch = onBatch;
  }

  /** Whether the engine will reject the files, so that listing more is pointless. */
  get #exceedsLimit() {
    return this.files.length > this.#maxFileCount;
  }

  /** @param {string} name */
  #isSkippedDirectory(name) {
    if (!this.#skippedNames.has(name))
      this.#skippedNames.set(name, session.core.call("isSkippedDirectory", { name }).isSkipped);
    return this.#skippedNames.get(name);
  }

  /** @param {(File | FileSystemEntry)[]} items */
  async addItems(items) {
    for (let start = 0; start < items.length && !this.#exceedsLimit; start += LIST_BATCH_SIZE) {
      await Promise.all(items.slice(start, start + LIST_BATCH_SIZE).map((item) => this.#addItem(item)));
      this.#onBatch(this.files.length);
      await waitForTask();
    }
  }

  /** @param {File | FileSystemEntry} item */
  async #addItem(item) {
    if (item instanceof File) {
      const path = item.webkitRelativePath || item.name;
      const directories = path.split("/").slice(1, -1);
      if (!directories.some((name) => this.#isSkippedDirectory(name))) this.#addFile(path, item);
    } else if (item.isFile) {
      const entry = /** @type {FileSystemFileEntry} */ (item);
      this.#addFile(
        item.fullPath.slice(1),
        await new Promise((resolve) => entry.file(resolve, () => resolve(undefined))),
      );
    } else if (!this.#isSkippedDirectory(item.name)) {
      const reader = /** @type {FileSystemDirectoryEntry} */ (item).createReader();
      while (!this.#exceedsLimit) {
        /** @type {FileSystemEntry[]} */
        const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
        if (entries.length === 0) break;
        await this.addItems(entries);
      }
    }
  }

  /**
   * @param {string} path
   * @param {File | undefined} file is undefined if the browser cannot open it, like a dangling symbolic link
   */
  #addFile(path, file) {
    this.files.push({ path, file, size: file?.size ?? 0 });
  }
}

/**
 * @param {{ path: string, size: number }[]} files
 * @param {boolean} isZip
 * @returns {Promise<ResponseOf<"selectProjectFiles">>}
 */
const selectFiles = (files, isZip) =>
  new Promise((resolve) => session.worker.startJob("selectProjectFiles", { files, isZip }, resolve));

/**
 * @param {(File | FileSystemEntry)[]} items files, directories, or one zip
 * @param {(progress: ProjectProgress) => void} onProgress may throw, to cancel
 * @returns {Promise<Contents>}
 */
export async function readItems(items, onProgress) {
  const [first] = items;
  const topDirectory = first instanceof File && first.webkitRelativePath.split("/")[0];
  const name = topDirectory || (items.length === 1 ? first.name : "");
  if (first instanceof File && items.length === 1 && !topDirectory && isZip(first)) {
    const { error } = await selectFiles([{ path: name, size: first.size }], true);
    return { request: { isZip: true }, attachment: first, name, error };
  }
  const lister = new FileLister((doneCount) => onProgress({ phase: "listing", doneCount, totalCount: 0 }));
  await lister.addItems(items);
  const listing = lister.files.map(({ path, size }) => ({ path, size }));
  const { readPaths = [], unreadPaths = [], error } = await selectFiles(listing, false);
  const filesByPath = new Map(lister.files.map(({ path, file }) => [path, file]));
  /** @type {{ path: string, size: number }[]} */
  const files = [];
  const chunks = [];
  for (let start = 0; start < readPaths.length; start += READ_BATCH_SIZE) {
    onProgress({ phase: "reading", doneCount: start, totalCount: readPaths.length });
    const paths = readPaths.slice(start, start + READ_BATCH_SIZE);
    // The engine reports a file that is listed without its content, if it needs that file.
    const buffers = await Promise.all(
      paths.map((path) =>
        filesByPath
          .get(path)
          ?.arrayBuffer()
          .catch(() => undefined),
      ),
    );
    buffers.forEach((buffer, i) =>
      buffer ? files.push({ path: paths[i], size: buffer.byteLength }) : unreadPaths.push(paths[i]),
    );
    chunks.push(new Blob(buffers.filter((buffer) => buffer !== undefined)));
  }
  return { request: { files, unreadPaths }, attachment: new Blob(chunks), name, error };
}
