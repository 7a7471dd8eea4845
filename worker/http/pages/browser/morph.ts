// Makes one part of the page equal to another, keeping every node that it can. A node that stays keeps its focus, its
// scroll position and its selection.

const idOf = (node: Node): string => (node instanceof Element ? node.id : '');

/** What is open and what is chosen belong to the reader. */
const READERS_OWN = new Set(['open', 'checked']);

function copyAttributes(shown: Element, fresh: Element): void {
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (READERS_OWN.has(name) || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}

/** Pairs each fresh child with a shown one: by id, or else with the next of the same kind. */
function pairChildren(shown: Node, fresh: Node): [fresh: Node, shown: Node | undefined][] {
  const kindOf = (node: Node): string => `${node.nodeName}#${idOf(node)}`;
  const spare = Map.groupBy(shown.childNodes, kindOf);
  const pairs = Array.from(fresh.childNodes, (node): [Node, Node | undefined] => [
    node,
    spare.get(kindOf(node))?.shift(),
  ]);
  for (const node of [...spare.values()].flat()) node.remove();
  return pairs;
}

export function morph(shown: Node, fresh: Node): void {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  copyAttributes(shown, fresh);
  const pairs = pairChildren(shown, fresh);
  let cursor: Node | null = shown.firstChild;
  for (const [wanted, kept] of pairs) {
    if (kept) morph(kept, wanted);
    if (kept && kept === cursor) cursor = cursor.nextSibling;
    else shown.insertBefore(kept ?? wanted, cursor);
  }
}
