/** Objects that load when any field but `index` is used. The rules cannot tell them from any others. */
export function lazyObjects<T extends { index: number; id: string }>(count: number, load: (index: number) => T): T[] {
  const whole = (stub: T): T => (Object.hasOwn(stub, 'id') ? stub : Object.assign(stub, load(stub.index)));
  const handler: ProxyHandler<T> = {
    get: (stub, field) => (field === 'index' ? stub.index : Reflect.get(whole(stub), field)),
    set: (stub, field, value) => Reflect.set(whole(stub), field, value),
    has: (stub, field) => Reflect.has(whole(stub), field),
    ownKeys: (stub) => Reflect.ownKeys(whole(stub)),
    getOwnPropertyDescriptor: (stub, field) => Reflect.getOwnPropertyDescriptor(whole(stub), field),
  };
  const objects: T[] = [];
  // The handler fills in the other fields before any of them is seen.
  for (let index = 0; index < count; index++) objects.push(new Proxy({ index } as T, handler));
  return objects;
}
