import type { Diagnosis } from '../../../schema/doctor.ts';
import type { Platform } from '../../platform/platform.ts';
import { checkBucket } from './bucket.ts';
import { checkDatabase } from './database.ts';
import { checkBindings, checkCron, checkLedger, checkQueue } from './services.ts';
import { checkSettings } from './settings.ts';

/** `isLocal` says whether the doctor reached this server on its own machine. */
export async function diagnose(platform: Platform, isLocal: boolean): Promise<Diagnosis> {
  const hasLoader = navigator.userAgent === 'Cloudflare-Workers';
  const findings = await Promise.all([
    checkSettings(platform, isLocal),
    hasLoader ? checkBindings(platform) : [],
    checkDatabase(platform.db),
    checkBucket(platform),
    checkLedger(platform),
    checkQueue(platform, 'checks'),
    checkQueue(platform, 'jobs'),
    checkCron(platform),
  ]);
  return { hasLoader, findings: findings.flat() };
}
