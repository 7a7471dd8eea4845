// All that the metered CPython imports and exports.

/** Python functions that take bytes and that the host answers. See guest/petri/host.py. */
export const CHANNELS = ['send', 'signal'] as const;

export const FILE_CALLS = [
  ...['fd_read', 'fd_write', 'fd_seek', 'fd_close', '__syscall_openat', '__syscall_ftruncate64'],
  ...['__syscall_stat64', '__syscall_lstat64', '__syscall_fstat64', '__syscall_newfstatat', '__syscall_faccessat'],
  ...['__syscall_mkdirat', '__syscall_rmdir', '__syscall_unlinkat', '__syscall_renameat', '__syscall_getdents64'],
  ...['__syscall_getcwd', '__syscall_chdir'],
] as const;

export const CLOCK_CALLS = [
  ...['clock_time_get', 'clock_res_get', 'emscripten_date_now', 'emscripten_get_now'],
  ...['_gmtime_js', '_localtime_js', '_mktime_js'],
] as const;

export const SYSTEM_CALLS = [...FILE_CALLS, ...CLOCK_CALLS, 'random_get'] as const;

/** An import. Those that take or give 64 bits use a `bigint`. */
export type HostCall = (...args: never[]) => number | bigint | undefined;

const FUNCTIONS = [
  ...['emscripten_stack_set_limits', 'PyBytes_FromStringAndSize', 'PyObject_CallOneArg', 'Py_DecRef'],
  // The build alone calls the rest.
  ...['__wasm_call_ctors', 'malloc', 'emscripten_get_sbrk_ptr', 'PyInitConfig_Create', 'PyInitConfig_SetStr'],
  ...['PyInitConfig_SetStrList', 'Py_InitializeFromInitConfig', 'PyRun_SimpleStringFlags', 'PyThreadState_Get'],
  ...['PySys_GetObject', 'PySys_SetObject', 'PyCFunction_NewEx', 'PyUnstable_ThreadState_SetStackProtection'],
] as const;

const GLOBALS = ['__stack_pointer', 'PyImport_Inittab'] as const;

/** What is kept of Pyodide's exports. */
export const EXPORTS = [...FUNCTIONS, ...GLOBALS, 'PyInitConfig_SetInt'] as const;

export type CPython = Record<(typeof FUNCTIONS)[number], (...args: number[]) => number> &
  Record<(typeof GLOBALS)[number] | 'fuel' | 'trap' | 'firstChannel', { value: number }> & {
    PyInitConfig_SetInt(config: number, name: number, value: bigint): number;
  };
