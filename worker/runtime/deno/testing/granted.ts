// Run by Deno. Of the permissions that its argument names, prints those that it has. It uses none of them.
const asked = Object.entries(JSON.parse(Deno.args[0]));
const granted = asked.filter(([, permission]) => Deno.permissions.querySync(permission).state === 'granted');
console.log(JSON.stringify(granted.map(([name]) => name)));
