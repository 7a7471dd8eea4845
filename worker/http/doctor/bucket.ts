import { type Finding, fail, ok, warn } from '../../../schema/doctor.ts';
import { listTrees, readEntry } from '../../db/entries.ts';
import { hasOldRows } from '../../db/old-layout.ts';
import type { Platform } from '../../platform/platform.ts';
import { attempt } from './attempt.ts';

/** No object can have this id, so no route serves it. */
const PROBE = 'doctor';

const TREES = 20;

/** Another doctor may write a later time meanwhile. */
async function checkWrite({ objects }: Platform, remedy: string): Promise<Finding> {
  const body = `Tried at ${new Date().toISOString().slice(0, 19)}`;
  await objects.put([{ id: PROBE, body }]);
  const isKept = ((await objects.get(PROBE)) ?? '') >= body && (await objects.has(PROBE));
  return isKept ? ok('bucket', 'It takes an object, and gives it back.') : fail('bucket', 'It lost an object.', remedy);
}

/** An empty bucket takes writes too, so this looks for objects that the database's logs name. */
async function checkContents({ db, objects, config }: Platform): Promise<Finding> {
  const check = 'objects';
  const lacking: string[] = [];
  for (const { tree } of await listTrees(db, '', TREES)) {
    const body = (await readEntry(db, tree, 1))?.envelope.body;
    if (body?.type === 'TreeCreated' && !(await objects.has(body.bench))) lacking.push(tree);
  }
  if (lacking.length > 0)
    return fail(
      check,
      `The bucket lacks the bench of ${lacking.join(', ')}.`,
      'Give this database the bucket, or the objects/ folder, that it was used with. Or restore an export of each tree.',
    );
  if (!(await hasOldRows(db))) return ok(check, 'They are all in the bucket.');
  const remedy = config.readOnly
    ? 'They move once PETRI_READ_ONLY is unset.'
    : 'They move by themselves, and are served meanwhile. If this stays, look for move-failed in the logs.';
  return warn(check, "An earlier release's objects are still in the database.", remedy);
}

export async function checkBucket(platform: Platform): Promise<Finding[]> {
  const remedy = 'Check [[r2_buckets]] in wrangler.toml, or on Deno the disk. The logs give the cause.';
  return [
    await attempt('bucket', remedy, () => checkWrite(platform, remedy)),
    await attempt('objects', remedy, () => checkContents(platform)),
  ];
}
