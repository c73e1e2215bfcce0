// What the user must know about the file in view, above the canvas.

import { discard, recover } from "../files/backups.js";
import { resolve, takeDiskVersion } from "../files/conflicts.js";
import { close, save } from "../files/saving.js";
import { drop, isSameTree, show } from "../files/tabs.js";
import { agents, OTHER_GLOBALS, sendToGame, whyOutdated } from "../run/usage.js";
import { state } from "../state.js";
import { prose } from "../ui/controls.js";
import { ask, confirm } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

/** @import { Tab } from "../model/tab.js" */

/**
 * @param {string} text
 * @param {Record<string, () => unknown>} [actions] By label.
 */
function note(text, actions = {}) {
  const buttons = Object.entries(actions).map(([label, onclick]) => h("button", { onclick }, label));
  return h("div.banner", { role: "status" }, h("span.grow", {}, prose(text)), buttons);
}

export function banners() {
  const { tab, session } = state;
  const server = state.project.hasGame ? "The game" : "The editor's server";
  if (state.offline)
    return note(
      `${server} is not running. You can go on editing. Keep this tab open until it is back and you have saved.`,
    );
  const abandoned = state.backups.find(({ isOpen }) => !isOpen);
  const { file } = tab ?? {};
  return [
    abandoned &&
      note(`A page that is closed left unsaved edits to ${abandoned.path}.`, {
        Recover: async () => show((await recover(abandoned)) ?? tab),
        Discard: async () =>
          (await confirm(`Discard the edits to ${abandoned.path}?`, "That cannot be undone.", "Discard", {
            isRisky: true,
          })) && discard(abandoned),
      }),
    state.isProjectOutdated &&
      note(`\`bt.project.json\` has changed. Restart ${state.project.hasGame ? "the game" : "`bt edit`"} to use it.`),
    tab && diskNote(tab),
    tab && gameNote(tab),
    state.usage?.hasOtherGlobals && note(OTHER_GLOBALS),
    session?.isCutOff && note(`${session.title} is cut off in the middle of a line. The ticks before that are shown.`),
    state.backups.some((other) => other.isOpen && isSameTree(file, other)) &&
      note("This file has unsaved edits in another tab."),
    tab &&
      session?.kind === "sandbox" &&
      session.isBehind(tab) &&
      note("The simulation runs the tree as it was before your edits.", {
        "Restart with them": () => session.restart(),
      }),
    tab &&
      file?.imported &&
      note("This tree is in another tool's format.", { "Save as a native tree": () => save(tab) }),
  ];
}

/** @param {Tab} tab */
function gameNote({ file, hasEdits }) {
  const { usage } = state;
  if (!usage || usage.path !== file?.path) return null;
  if (usage.outdated === 0)
    return hasEdits && usage.current > 0 && note("The game runs this file without your unsaved edits.");
  const why = whyOutdated(usage);
  const text = `Another version of this file is running on ${agents(usage.outdated)}. ${why}`;
  return note(text, why ? {} : { "Send the saved one": () => sendToGame(usage.path) });
}

/** @param {Tab} tab */
function diskNote(tab) {
  const { disk } = tab;
  switch (disk?.kind) {
    case "missing":
      return note("This file was moved or deleted on disk.", {
        "Save it again": () => save(tab),
        "Close it": () => (tab.hasEdits ? close(tab) : drop(tab)),
      });
    case "unreadable":
      return note(
        "The file on disk cannot be read now. What you see is kept, and is merged with it once it is mended.",
        {
          "Show why": () => ask(`${disk.file.path} cannot be read`, h("pre", {}, disk.message), []),
        },
      );
    case "conflict":
      return note("This file has changed on disk, in places that you have edited too.", {
        "Resolve…": () => resolve(tab),
        "Take the version on disk": () => takeDiskVersion(tab),
      });
    default:
      return null;
  }
}
