import { type Finding, fail } from '../../../schema/doctor.ts';
import { causeOf } from '../../platform/log.ts';

/** Runs a check. One that throws has failed, and `remedy` is then the advice. */
export async function attempt(check: string, remedy: string, run: () => Promise<Finding>): Promise<Finding> {
  try {
    return await run();
  } catch (error) {
    return fail(check, causeOf(error), remedy);
  }
}
