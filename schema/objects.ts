import { z } from 'zod';
import { byteLength } from './bytes.ts';
import { canonical } from './canonical.ts';
import { Blob, Folder, StoredCommandTask } from './command-task.ts';
import { PetriError } from './errors.ts';
import { contentId, harnessId } from './ids.ts';
import { LIMITS } from './limits.ts';
import type { Message } from './messages.ts';
import { parseJson, parseShape } from './parse.ts';
import { Recording, StoredTrial } from './recording.ts';
import { Chunk, Evidence, Report } from './report.ts';
import { SealedPart } from './sealed.ts';
import { Lessons } from './succession.ts';
import { Tape } from './tape.ts';
import { Bench, Task } from './task.ts';
import { TextTask } from './text-task.ts';
import { Trace } from './trace.ts';
import { TreeTask } from './tree-task.ts';
import { Harness, Manifest, Proposal } from './version.ts';

export const PetriObject = z.discriminatedUnion('protocol', [
  Harness,
  Proposal,
  Manifest,
  Task,
  Bench,
  Tape,
  Chunk,
  Report,
  Evidence,
  Trace,
  SealedPart,
  Lessons,
  TextTask,
  StoredCommandTask,
  Folder,
  Blob,
  Recording,
  StoredTrial,
]);
export type PetriObject = z.infer<typeof PetriObject>;

/** An object as it is stored and served. */
export interface Packed {
  id: string;
  body: string;
}

/** Gives an object's text from anywhere. Nothing that it gives is trusted. */
export type ObjectSource = (id: string) => Promise<string | undefined>;

export function objectId(object: PetriObject): string {
  return object.protocol === 'petri/harness/1' ? harnessId(object.files) : contentId(object);
}

export function pack(object: PetriObject): Packed {
  const body = canonical(object);
  const bytes = byteLength(body);
  if (bytes > LIMITS.objectBytes) {
    throw new PetriError('too-large', `A ${object.protocol} object is ${bytes} bytes, over the limit of 1 MB.`);
  }
  return { id: objectId(object), body };
}

/** Reads an object, and checks that it is exactly what its id names. */
export async function readObject<T extends PetriObject>(
  source: ObjectSource,
  id: string,
  schema: z.ZodType<T>,
): Promise<T> {
  const body = await source(id);
  if (body === undefined) throw new PetriError('integrity', `Object ${id} is missing.`);
  let object: T;
  try {
    object = parseShape(schema, parseJson(body, 'it'), 'it');
  } catch (error) {
    if (!(error instanceof PetriError)) throw error;
    throw new PetriError('integrity', `Object ${id} is altered or of the wrong kind: ${error.message}`);
  }
  if (objectId(object) !== id || canonical(object) !== body) {
    throw new PetriError('integrity', `Object ${id} is altered: its bytes do not hash to its id.`);
  }
  return object;
}

/** The files of a version, found from its id alone. */
export async function readVersionFiles(source: ObjectSource, version: string): Promise<Harness['files']> {
  const manifest = await readObject(source, version, Manifest);
  return (await readObject(source, manifest.harness, Harness)).files;
}

export async function readListedTask(source: ObjectSource, { id, object }: Bench['tasks'][number]): Promise<TreeTask> {
  const task = await readObject(source, object, TreeTask);
  if (task.id !== id) throw new PetriError('integrity', `The bench lists task ${object} under another id.`);
  return task;
}

export function namedByMessage(message: Message): string[] {
  switch (message.type) {
    case 'TreeCreated':
      return [
        message.bench,
        ...(message.sealed?.parts ?? []),
        ...(message.predecessor ? [message.predecessor.lessons] : []),
      ];
    case 'SealedTapeRecorded':
      return message.parts;
    case 'ReplicationChecked':
      return message.score ? [message.score.report] : [];
    case 'TapeRecorded':
    case 'ReplicationRecorded':
      return [message.tape];
    case 'TrialsRecorded':
      return [message.recording];
    case 'NodeSubmitted':
      return [message.node];
    case 'NodeChecked':
      return message.outcome === 'ok' ? [message.evidence, message.report] : [message.evidence];
    case 'VerificationSigned':
      return [message.report];
    default:
      return [];
  }
}

const tracesOf = ({ failures = [], passes = [] }: Evidence | Recording): string[] =>
  [...failures, ...passes].map(({ trace }) => trace);

export function namedByObject(object: PetriObject): string[] {
  switch (object.protocol) {
    case 'petri/node/1':
      return [object.harness, object.detail];
    case 'petri/bench/1':
      return object.tasks.map((task) => task.object);
    case 'petri/report/1':
      return [...object.candidate, ...object.parent];
    case 'petri/evidence/1':
      return tracesOf(object);
    case 'petri/recording/1':
      return [object.harness, ...object.trials.map(({ trial }) => trial), ...tracesOf(object)];
    case 'petri/trial/1':
      return object.more ?? [];
    case 'petri/command-task/1':
      return [object.starter, object.tests].flatMap(({ folder, root }) => (root ? [folder, root] : [folder]));
    case 'petri/folder/1':
      return object.entries.flatMap((entry) =>
        entry.kind === 'file' ? entry.blobs : entry.kind === 'folder' ? [entry.folder] : [],
      );
    default:
      return [];
  }
}
