// The Python tab: the scenario as a DAG file.
import { createCopyButton } from "../../ui/clipboard.js";
import { createButton, setChildren, h, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { appendLongText } from "../../ui/progressive.js";
import { session } from "../../state/session.js";
import { downloadFile } from "../share/file.js";

/** Splits the files that the engine writes into plain text, strings and keywords, in turn. */
const TOKENS = /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|\b(from|import|with|def|pass|True|False|None)\b/;

/** @param {string} text */
const highlightPython = (text) =>
  text
    .split(TOKENS)
    .map((part, i) => part && (i % 3 ? h("span", { class: i % 3 === 1 ? "string" : "keyword" }, part) : part));

/** @param {HTMLElement} element */
export function mount(element) {
  const [name, releaseLabel, omittedList] = [h("code"), h("span", { class: "hint" }), h("ul")];
  const code = h("pre", { tabindex: 0, role: "region", "aria-label": t("dagfile.code") });
  let source = "";
  const saveButton = createButton(
    t("dagfile.download"),
    () => downloadFile(name.textContent ?? "", new Blob([source], { type: "text/x-python" })),
    "small",
  );
  element.append(
    h(
      "div",
      { class: "python" },
      h(
        "div",
        { class: "python-file" },
        h(
          "div",
          { class: "python-bar" },
          name,
          releaseLabel,
          createCopyButton(t("dagfile.code"), code, () => source),
          saveButton,
        ),
        code,
      ),
      h("div", { class: "python-left-out" }, h("h3", {}, t("dagfile.left_out")), omittedList),
    ),
  );

  /** @param {import("../../client/core.js").ResponseOf<"writeDagFile">} file */
  function showFile(file) {
    element.ariaBusy = "false";
    if (file.error) return;
    name.textContent = file.name;
    releaseLabel.textContent = t("dagfile.for_version", { version: file.airflow });
    if (source !== file.text) appendLongText(setChildren(code), [file], ([{ text }]) => highlightPython(text));
    source = file.text;
    setChildren(
      omittedList,
      file.leftOut.map((message) => h("li", {}, renderMessage(message))),
    );
  }

  let cancel = () => {};
  return {
    update() {
      cancel();
      element.ariaBusy = "true";
      if (session.isLarge) cancel = session.startJob("writeDagFile", {}, showFile);
      else showFile(session.call("writeDagFile"));
    },
  };
}
