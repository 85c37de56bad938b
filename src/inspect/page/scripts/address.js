// All that the reader has chosen is in the address's fragment, so the browser's history and bookmarks work.
// Anyone can edit it, so each field is checked where it is used.

/** @typedef {Record<string, string | number | null | undefined>} Fields A field without a value is dropped. */

const address = {
  /** Scroll positions that the address does not have yet. Browsers limit how often it may change. @type {Fields} */
  unsaved: {},
  timer: 0,

  /** @param {string} name */
  get(name) {
    return new URLSearchParams(location.hash.slice(1)).get(name);
  },

  /** A field that is a whole number below `count`. @param {string} name */
  index(name, count = Number.MAX_SAFE_INTEGER) {
    const text = address.get(name) ?? "";
    return /^\d+$/.test(text) && Number(text) < count ? Number(text) : undefined;
  },

  /** @param {Fields} changes */
  with(changes) {
    const fields = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries(changes)) {
      if (value === null || value === undefined) fields.delete(name);
      else fields.set(name, String(value));
    }
    return `#${fields}`;
  },

  /** Records what the page already shows. @param {Fields} changes */
  remember(changes) {
    history.replaceState(null, "", address.with({ ...address.unsaved, ...changes }));
    address.unsaved = {};
  },

  /** Turns to something else, from which Back returns. @param {Fields} changes */
  go(changes) {
    address.remember({});
    location.hash = address.with(changes);
  },

  /** @param {Element} parent */
  restoreScrolling(parent) {
    for (const scroller of parent.querySelectorAll("[id]")) {
      const top = address.index(`top-${scroller.id}`);
      if (top !== undefined) scroller.scrollTop = top;
    }
  },
};

/** The fields that mean nothing for other code. */
const PLACES_IN_CODE = Object.fromEntries(
  ["row", "offset", "top-assembly", "top-diff", "top-before", "top-after", "top-blocks", "top-path", "top-branches"].map(
    (name) => [name, null],
  ),
);

addEventListener(
  "scroll",
  ({ target }) => {
    if (!(target instanceof HTMLElement && target.id && target.isConnected)) return;
    address.unsaved[`top-${target.id}`] = Math.round(target.scrollTop);
    clearTimeout(address.timer);
    address.timer = setTimeout(() => address.remember({}), 150);
  },
  true,
);

addEventListener("hashchange", () => {
  address.unsaved = {};
});
