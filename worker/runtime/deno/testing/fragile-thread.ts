// Answers with what it may do and how many calls it has had, and dies when a job asks it to.
let calls = 0;

self.onmessage = ({ data }) => {
  if ('assets' in data) return;
  if (JSON.parse(data.job).die) throw new Error('asked to die');
  const read = Deno.permissions.querySync({ name: 'read', path: import.meta.dirname }).state;
  self.postMessage({ id: data.id, result: JSON.stringify({ calls: ++calls, mayRead: read === 'granted' }) });
};
