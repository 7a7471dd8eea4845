function parse(version) {
  const [, core, prerelease] = /^([\d.]+)(?:-([^+]+))?/.exec(version);
  return { core: core.split('.'), prerelease: prerelease?.split('.') };
}

function compareIdentifiers(a, b) {
  const [aNumeric, bNumeric] = [a, b].map((part) => /^\d+$/.test(part));
  if (aNumeric && bNumeric) return Math.sign(a - b);
  if (aNumeric !== bNumeric) return aNumeric ? -1 : 1;
  return a < b ? -1 : Number(a > b);
}

function compareLists(a, b) {
  for (let i = 0; i < Math.min(a.length, b.length); i++) {
    const order = compareIdentifiers(a[i], b[i]);
    if (order !== 0) return order;
  }
  return Math.sign(a.length - b.length);
}

export function compareVersions(a, b) {
  const [left, right] = [parse(a), parse(b)];
  const order = compareLists(left.core, right.core);
  if (order !== 0) return order;
  if (left.prerelease && right.prerelease) return compareLists(left.prerelease, right.prerelease);
  return Number(!left.prerelease) - Number(!right.prerelease);
}
