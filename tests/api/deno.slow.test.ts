import { RUNTIMES } from './runtimes.ts';
import { apiSuite } from './suite.ts';

apiSuite(RUNTIMES.Deno);
