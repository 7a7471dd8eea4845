function translate(token) {
  if (token[0] === '*') return '.*';
  if (token === '?') return '.';
  if (token[0] === '[') return token.replace('[!', '[^');
  return token.replace(/[.+^$(){}|\\\]]/, '\\$&');
}

function matchSegments([glob, ...globs], names) {
  if (glob === undefined) return names.length === 0;
  if (glob === '**' && matchSegments(globs, names)) return true;
  if (names.length === 0) return false;
  if (glob === '**') return matchSegments([glob, ...globs], names.slice(1));
  const source = glob.replace(/\*+|\[[^\]]+\]|./g, translate);
  return new RegExp(`^${source}$`).test(names[0]) && matchSegments(globs, names.slice(1));
}

export function matchGlob(pattern, path) {
  return matchSegments(pattern.split('/'), path.split('/'));
}
