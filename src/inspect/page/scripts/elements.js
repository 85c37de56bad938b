// What every tab is built from. Strings only ever become text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * As `append`, for more children than a call takes arguments.
 * @template {Element} E
 * @param {E} parent
 * @param {Node[]} children
 */
function filled(parent, children) {
  for (const child of children) parent.append(child);
  return parent;
}

/**
 * @template {HTMLElement} E
 * @param {E} target
 * @param {() => void} action
 */
function linked(target, action) {
  target.classList.add("link");
  target.tabIndex = 0;
  target.addEventListener("click", action);
  target.addEventListener("keydown", (event) => event.key === "Enter" && action());
  return target;
}

/** @param {string} title @param {(Node | string)[]} extras @param {Node} content */
function pane(title, extras, content) {
  return element("div", "pane", element("div", "bar", element("b", "", title), ...extras), content);
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A bar for each divergent `if` or loop. @param {number} depth */
function bars(depth) {
  const MOST = 12;
  return element("span", "bars", depth <= MOST ? "│ ".repeat(depth) : `│ × ${depth}`.padEnd(2 * MOST));
}

/** A list of any length, of which only the rows in sight are in the document. */
class RowList {
  static HEIGHT = 18;
  static MARGIN = 20;

  /** @param {number} count @param {(index: number) => HTMLElement} draw @param {(index: number) => void} [choose] */
  constructor(count, draw, choose) {
    this.count = count;
    this.draw = draw;
    this.choose = choose;
    this.found = -1;
    this.content = element("div", "");
    this.content.style.height = `${count * RowList.HEIGHT}px`;
    this.element = element("div", "rows", this.content);
    this.element.tabIndex = 0;
    this.element.addEventListener("scroll", () => this.refresh());
    new ResizeObserver(() => this.refresh()).observe(this.element);
  }

  refresh() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / RowList.HEIGHT) - RowList.MARGIN);
    const end = Math.min(this.count, Math.ceil((scrollTop + clientHeight) / RowList.HEIGHT) + RowList.MARGIN);
    const rows = Array.from({ length: end - first }, (_, step) => this.row(first + step));
    this.content.style.paddingTop = `${first * RowList.HEIGHT}px`;
    this.content.replaceChildren(...rows);
  }

  /** @param {number} index */
  row(index) {
    const row = this.draw(index);
    row.classList.add("row");
    row.classList.toggle("found", index === this.found);
    // A drag that selects text is no click.
    row.addEventListener("click", () => getSelection()?.isCollapsed !== false && this.choose?.(index));
    return row;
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

  /** The browser's own search sees only the rows in sight. @param {(index: number) => string} text */
  finder(text) {
    const input = element("input", "");
    input.type = "search";
    input.placeholder = "Find, then Enter";
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      const step = event.shiftKey ? this.count - 1 : 1;
      let index = this.found;
      this.found = -1;
      for (let tried = 0; tried < this.count && this.found < 0; tried++) {
        index = (index + step + this.count) % this.count;
        if (text(index).includes(input.value)) this.found = index;
      }
      if (this.found < 0) this.refresh();
      else this.reveal(this.found);
    });
    return input;
  }
}
