import type { Diagnosis } from '../../../schema/doctor.ts';
import type { Platform } from '../../platform/platform.ts';
import { checkDatabase } from './database.ts';
import { checkBindings, checkCron, checkLedger, checkQueue } from './services.ts';
import { checkSettings } from './settings.ts';

export async function diagnose(platform: Platform): Promise<Diagnosis> {
  const hasLoader = navigator.userAgent === 'Cloudflare-Workers';
  const findings = await Promise.all([
    checkSettings(platform),
    hasLoader ? checkBindings(platform) : [],
    checkDatabase(platform.db),
    checkLedger(platform),
    checkQueue(platform),
    checkCron(platform),
  ]);
  return { hasLoader, findings: findings.flat() };
}
