// The part of the project feature that every visit loads. The overview itself loads when it is first opened.
import { byId, createAlert, createLinkButton } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

/** @param {File | undefined} file */
export const isZip = (file) => /\.zip$/i.test(file?.name ?? "");

/**
 * Returns a button that opens a view of the overview for the form's scenario.
 * @param {"dags" | "calendar"} tab
 */
export function createOverviewButton(tab) {
  const onclick = () =>
    store.set({ tab, "view.dag": tab === "calendar" ? (session.overview?.dag ?? "") : "" }, { navigate: true });
  return createLinkButton(t(`project.open.${tab}`), onclick, "chrome");
}

/** Resolves once the overview is mounted, if it is open now. */
export function mountProjectWhenOpened() {
  /** @type {Promise<void> | undefined} */
  let mounting;
  async function mountProject() {
    try {
      (await import("./page.js")).mount();
    } catch {
      byId("answer").prepend(createAlert(t("page.part_failed")));
    }
  }
  const mountIfOpen = () => store.isOverviewOpen && (mounting ??= mountProject());
  store.subscribe(mountIfOpen);
  return mountIfOpen();
}
