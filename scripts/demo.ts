import { buildSample } from './sample.ts';

buildSample(process.argv.slice(2), 'inherit');
