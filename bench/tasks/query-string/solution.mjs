function decode(text) {
  const spaced = text.replaceAll('+', ' ');
  try {
    return decodeURIComponent(spaced);
  } catch {
    return spaced;
  }
}

export function parseQuery(query) {
  const found = new Map();
  for (const pair of query.replace(/^\?/, '').split('&').filter(Boolean)) {
    const [rawKey, ...rest] = pair.split('=');
    const key = decode(rawKey);
    const value = decode(rest.join('='));
    found.set(key, found.has(key) ? [found.get(key), value].flat() : value);
  }
  return Object.fromEntries(found);
}
