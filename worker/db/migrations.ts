import init from '../../schema/migrations/0000_init.sql';
import dropAttempts from '../../schema/migrations/0001_drop_attempts.sql';
import bucket from '../../schema/migrations/0002_bucket.sql';
import type { Migration } from './migrate.ts';

export const MIGRATIONS: Migration[] = [
  { name: '0000_init.sql', text: init },
  { name: '0001_drop_attempts.sql', text: dropAttempts },
  { name: '0002_bucket.sql', text: bucket },
];
