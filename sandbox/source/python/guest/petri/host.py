"""The two calls that the host answers, and what it has said about this run."""

import sys

# Gives a message to the other interpreter, and returns its answer.
send = sys.petri_send
_signal = sys.petri_signal
del sys.petri_send, sys.petri_signal

LONGEST_SIGNAL = 4096

in_test = False
# The paths of the files whose code runs in this interpreter.
own_files = frozenset()
run_skipped = False


def signal(name, text=''):
    _signal(f'{name} {text[:LONGEST_SIGNAL]}'.encode(errors='replace'))


def is_library(module_name):
    return isinstance(module_name, str) and module_name.partition('.')[0] in sys.stdlib_module_names
