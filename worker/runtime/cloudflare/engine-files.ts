// A worker can only import its modules by name, so each of the registry's ENGINE_FILES is listed here.
import checker1 from '../../../dist/engine1/checker.txt';
import harness1 from '../../../dist/engine1/harness.bin';
import quickjs1 from '../../../dist/engine1/quickjs.wasm';
import runner1 from '../../../dist/engine1/runner.txt';
import test1 from '../../../dist/engine1/test.bin';
import checker2 from '../../../dist/engine2/checker.txt';
import harness2 from '../../../dist/engine2/harness.bin';
import jestImage2 from '../../../dist/engine2/jest.bin';
import jestWasm2 from '../../../dist/engine2/jest.wasm';
import python2 from '../../../dist/engine2/python.txt';
import quickjs2 from '../../../dist/engine2/quickjs.wasm';
import runner2 from '../../../dist/engine2/runner.txt';
import test2 from '../../../dist/engine2/test.bin';
import jestImage3 from '../../../dist/engine3/jest.bin';
import python3 from '../../../dist/engine3/python.txt';

export const ENGINE_MODULES: Record<string, string | ArrayBuffer | WebAssembly.Module> = {
  'engine1/checker.txt': checker1,
  'engine1/runner.txt': runner1,
  'engine1/quickjs.wasm': quickjs1,
  'engine1/test.bin': test1,
  'engine1/harness.bin': harness1,
  'engine2/checker.txt': checker2,
  'engine2/runner.txt': runner2,
  'engine2/quickjs.wasm': quickjs2,
  'engine2/test.bin': test2,
  'engine2/harness.bin': harness2,
  'engine2/jest.wasm': jestWasm2,
  'engine2/jest.bin': jestImage2,
  'engine2/python.txt': python2,
  'engine3/jest.bin': jestImage3,
  'engine3/python.txt': python3,
};
