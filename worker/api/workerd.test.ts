import { RUNTIMES } from './testing/runtimes.ts';
import { apiSuite } from './testing/suite.ts';

apiSuite(RUNTIMES.workerd);
