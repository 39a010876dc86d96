// Decodes a Python source file with the encoding that it declares (PEP 263).
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { describeReadError, truncateFile } from "../share/file.js";

/** A declaration is a comment on line 1, or on line 2 below a comment or a blank line. */
const DECLARATION = /^(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)/;
/** Maps the Python codec names that TextDecoder lacks, without punctuation, to its labels. */
const LABELS = new Map(
  Object.entries({
    "euc-kr": "cp949 ms949 uhc euckr",
    shift_jis: "cp932 ms932 shiftjis sjis",
    "euc-jp": "eucjp ujis",
    "iso-2022-jp": "iso2022jp",
    gbk: "cp936 ms936",
    big5: "cp950 ms950",
    latin1: "latin1 latin",
    "utf-8": "utf8 utf8sig utf8unix utf8dos u8",
  }).flatMap(([label, names]) => names.split(" ").map((name) => [name, label])),
);

/**
 * @param {Blob} file
 * @returns {Promise<{ text: string, error?: undefined } | { error: string }>}
 */
export async function decodeSource(file) {
  let bytes;
  try {
    bytes = await truncateFile(file, session.core.call("inputLimits").maxDagFileBytes).arrayBuffer();
  } catch (cause) {
    return { error: describeReadError(cause) };
  }
  const encoding = DECLARATION.exec(new TextDecoder().decode(bytes))?.[1] ?? "UTF-8";
  const label = LABELS.get(encoding.toLowerCase().replace(/[-_]/g, "")) ?? encoding.replaceAll("_", "-");
  try {
    return { text: new TextDecoder(label, { fatal: true }).decode(bytes, { stream: file.size > bytes.byteLength }) };
  } catch (error) {
    return {
      error: t(error instanceof RangeError ? "dagfile.unknown_encoding" : "dagfile.invalid_bytes", { encoding }),
    };
  }
}
