export function slugify(title) {
  const plain = title.normalize('NFD').replace(/[\u0300-\u036f]/g, '');
  const joined = plain.toLowerCase().replace(/['’]/g, '');
  return joined.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
}
