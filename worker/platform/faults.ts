// What a failure of the database or the bucket means for whoever was writing.
import { PetriError } from '../../schema/errors.ts';
import { causeOf } from './log.ts';

/** D1's wording, then SQLite's and the system's. */
const FULL = /exceeded maximum DB size|maximum account storage|database or disk is full|SQLITE_FULL|no space left/i;
const OVERLOADED = /D1 DB is overloaded|too many requests queued|D1 DB.* exceeded its (memory|CPU)|exceeded timeout/i;

const OVERLOAD_SECONDS = 5;

/** The refusal for a failure that trying again at once would not mend. Any other failure gives nothing. */
export function lastingFault(error: unknown): PetriError | undefined {
  const cause = causeOf(error);
  if (FULL.test(cause))
    return new PetriError(
      'environment',
      "This server's database or its disk is full, so it takes no writes. Nothing is lost. Its operator must make room, and `petri doctor` gives the size.",
    );
  if (!OVERLOADED.test(cause)) return undefined;
  return new PetriError(
    'unavailable',
    `The database is overloaded. Send the same request again in ${OVERLOAD_SECONDS} seconds: an entry is never recorded twice.`,
    OVERLOAD_SECONDS,
  );
}
