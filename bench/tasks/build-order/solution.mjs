export function buildOrder(needs) {
  const graph = new Map(Object.entries(needs));
  const names = [...new Set([...graph.keys(), ...[...graph.values()].flat()])].sort();
  const built = new Set();
  const isReady = (name) => !built.has(name) && (graph.get(name) ?? []).every((need) => built.has(need));
  while (built.size < names.length) {
    const next = names.find(isReady);
    if (next === undefined) return null;
    built.add(next);
  }
  return [...built];
}
