import init from '../../schema/migrations/0000_init.sql';
import type { Migration } from './migrate.ts';

export const MIGRATIONS: Migration[] = [{ name: '0000_init.sql', text: init }];
