import { PetriError } from '../../schema/errors.ts';
import type { Message, TreeCreated } from '../../schema/messages.ts';
import { namedByMessage, namedByObject, type Packed, type PetriObject, pack } from '../../schema/objects.ts';
import type { Bench } from '../../schema/task.ts';
import { need } from '../../tree/rules/refuse.ts';

/** A bench is fixed for its tree's life, so one that no check could ever read is refused while it can be put right. */
function requireTasks(
  { commands, judge }: TreeCreated,
  { tasks }: Bench,
  sent: ReadonlyMap<string, { object: PetriObject }>,
): void {
  for (const { id, object: name } of tasks) {
    const object = sent.get(name)?.object;
    if (!object) continue;
    need('id' in object && object.id === id, `The bench lists object ${name} as task ${id}, and it is not that task.`);
    need(
      commands === true || object.protocol !== 'petri/command-task/1',
      `Task ${id} is a command task, and only a command can do it.`,
    );
    need(
      !('scorer' in object && object.scorer === 'judge' && !judge),
      `Task ${id} needs a judge, and the tree names none.`,
    );
  }
}

/** Packs the objects of a request. Each must be named by the message, or by another of them that is. */
export function packNamed(message: Message, objects: readonly PetriObject[]): Packed[] {
  const packed = objects.map((object) => ({ ...pack(object), object }));
  const sent = new Map(packed.map((item) => [item.id, item]));
  const named = new Set(namedByMessage(message));
  for (const id of named) {
    const object = sent.get(id)?.object;
    if (object?.protocol === 'petri/bench/1' && message.type === 'TreeCreated') requireTasks(message, object, sent);
    for (const next of object ? namedByObject(object) : []) named.add(next);
  }
  const stray = packed.find(({ id }) => !named.has(id));
  if (stray)
    throw new PetriError(
      'refused',
      `The envelope does not name object ${stray.id}. Send only the objects that it names.`,
    );
  return [...sent.values()].map(({ id, body }) => ({ id, body }));
}
