import type { Route } from '../request/route.ts';
import { adminRoutes } from './admin.ts';
import { backupRoutes } from './backups.ts';
import { digestRoutes } from './digest.ts';
import { doctorRoutes } from './doctor.ts';
import { guideRoutes } from './guide.ts';
import { hederaRoutes } from './hedera.ts';
import { mergeRoutes } from './merges.ts';
import { treeRoutes } from './trees.ts';
import { verifierRoutes } from './verifier.ts';
import { versionRoutes } from './versions.ts';
import { writeRoutes } from './writes.ts';

export const ROUTES: Route[] = [
  ...guideRoutes(() => ROUTES),
  ...treeRoutes,
  ...digestRoutes,
  ...versionRoutes,
  ...mergeRoutes,
  ...writeRoutes,
  ...backupRoutes,
  ...verifierRoutes,
  ...hederaRoutes,
  ...adminRoutes,
  ...doctorRoutes,
];
