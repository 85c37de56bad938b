// A list of any length, of which only the rows in sight and those of a selection are in the document.

class RowList {
  static HEIGHT = 18;
  static MARGIN = 20;
  static LONGEST_SELECTION = 5000;

  /**
   * @param {string} id
   * @param {number} count
   * @param {(index: number) => HTMLElement} draw
   * @param {(index: number) => void} [choose] Called for a click, or for Enter.
   */
  constructor(id, count, draw, choose) {
    this.count = count;
    this.draw = draw;
    /** The row that the keyboard and the search field go on from. */
    this.found = -1;
    /** @type {(index: number) => boolean} */
    this.isMarked = () => false;
    /** Whether the arrow keys choose the row that they go to. */
    this.choosesAtOnce = false;
    /** The index of the first row in the document. */
    this.first = 0;
    this.content = element("div", "");
    this.content.style.height = `${count * RowList.HEIGHT}px`;
    this.element = Object.assign(element("div", "rows", this.content), { id, tabIndex: 0 });
    this.element.addEventListener("scroll", () => this.refresh());
    new ResizeObserver(() => this.refresh()).observe(this.element);
    if (choose) this.listen(choose);
  }

  /** @param {(index: number) => void} choose */
  listen(choose) {
    this.content.addEventListener("click", ({ target }) => {
      const index = this.indexOf(/** @type {Node} */ (target));
      // A drag that selects text is no click.
      if (index === undefined || getSelection()?.isCollapsed === false) return;
      this.found = index;
      choose(index);
    });
    this.element.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step && this.count) {
        event.preventDefault();
        const start = this.found < 0 ? Math.ceil(this.element.scrollTop / RowList.HEIGHT) : this.found + step;
        this.point(Math.max(0, Math.min(this.count - 1, start)));
      }
      if (this.found >= 0 && (event.key === "Enter" || (step && this.choosesAtOnce))) choose(this.found);
    });
  }

  /** Of the row that holds a node. @param {Node | null | undefined} node */
  indexOf(node) {
    const position = [...this.content.children].findIndex((row) => row.contains(node ?? null));
    return position < 0 ? undefined : this.first + position;
  }

  /** The first row that must be in the document, and the one after the last. */
  range() {
    const { scrollTop, clientHeight } = this.element;
    let first = Math.max(0, Math.floor(scrollTop / RowList.HEIGHT) - RowList.MARGIN);
    let end = Math.min(this.count, Math.ceil((scrollTop + clientHeight) / RowList.HEIGHT) + RowList.MARGIN);
    const selection = getSelection();
    for (const node of selection?.isCollapsed ? [] : [selection?.anchorNode, selection?.focusNode]) {
      const index = this.indexOf(node);
      if (index !== undefined && Math.abs(index - first) < RowList.LONGEST_SELECTION) {
        [first, end] = [Math.min(first, index), Math.max(end, index + 1)];
      }
    }
    return [first, end];
  }

  /** Rows that stay are not drawn again, so that a selection in them lasts. */
  refresh() {
    const [[first, end], rows] = [this.range(), this.content.children];
    for (; rows.length && this.first < first; this.first++) rows[0].remove();
    while (rows.length && this.first + rows.length > end) rows[rows.length - 1].remove();
    if (!rows.length) this.first = first;
    while (this.first > first) this.content.prepend(this.draw(--this.first));
    for (let index = this.first + rows.length; index < end; index++) this.content.append(this.draw(index));
    this.content.style.paddingTop = `${first * RowList.HEIGHT}px`;
    [...rows].forEach(({ classList }, position) => {
      classList.add("row");
      classList.toggle("found", first + position === this.found);
      classList.toggle("marked", this.isMarked(first + position));
    });
  }

  /** Scrolls to a row, unless it is in sight. @param {number} index */
  reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const top = index * RowList.HEIGHT;
    if (top < scrollTop || top + RowList.HEIGHT > scrollTop + clientHeight) {
      this.element.scrollTop = top - clientHeight / 3;
    }
    this.refresh();
  }

  /** @param {number} index */
  point(index) {
    this.found = index;
    this.reveal(index);
  }

  /** The browser's own search sees only the rows in sight. @param {(index: number) => string} text */
  finder(text) {
    const input = Object.assign(element("input", ""), { type: "search", placeholder: "Find" });
    const tally = element("span", "tally");
    input.addEventListener("input", () => tally.replaceChildren());
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !input.value) return;
      const wanted = input.value.toLowerCase();
      const matches = [...Array(this.count).keys()].filter((index) => text(index).toLowerCase().includes(wanted));
      const next = event.shiftKey
        ? (matches.findLast((index) => index < this.found) ?? matches.at(-1))
        : (matches.find((index) => index > this.found) ?? matches.at(0));
      tally.textContent = next === undefined ? "no match" : `${matches.indexOf(next) + 1} of ${matches.length}`;
      if (next !== undefined) this.point(next);
    });
    return element("div", "tools", tally, input);
  }
}
