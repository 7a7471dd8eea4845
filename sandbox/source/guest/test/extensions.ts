/** The built-ins that programs add helpers to, as in `Array.prototype.sum = …`. */
export const EXTENSIBLE = new Map<string, object>([['Math', Math]]);
for (const type of [Array, String, Number, Set, Map])
  EXTENSIBLE.set(type.name, type).set(`${type.name}.prototype`, type.prototype);

const targets = [...EXTENSIBLE.values()];

/** Names that the language or the assertions look up on any value, so that adding one would change how a test runs. */
const PROTOCOL =
  /^(\d.*|then|catch|toJSON|next|return|throw|done|value|get|set|writable|enumerable|configurable|raw|cause|errors|message|name|skip|todo|plan|timeout)$/;

/** Makes room for the members that a solution's text adds, each as `owner name`, and then shuts the built-ins for good. */
export function admitMembers(members: string): void {
  for (const member of members ? members.split(',') : []) {
    const [owner = '', name = ''] = member.split(' ');
    const target = EXTENSIBLE.get(owner);
    if (target && !(name in target) && !PROTOCOL.test(name))
      Object.defineProperty(target, name, { writable: true, configurable: true });
  }
  targets.forEach(Object.preventExtensions);
}
