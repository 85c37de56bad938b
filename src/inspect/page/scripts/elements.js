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
  // A button clicks itself.
  if (target.tagName !== "BUTTON") target.addEventListener("keydown", (event) => event.key === "Enter" && action());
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

/** A scrolling area, whose position the address keeps by its `id`. @param {string} id @param {Node[]} children */
function sheet(id, children) {
  return Object.assign(filled(element("div", "sheet"), children), { id });
}

/** What stands for a line of the input in the address. @param {string} file @param {number} number */
function lineKey(file, number) {
  return `${file}:${number}`;
}
