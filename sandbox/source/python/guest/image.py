"""Loads what the image holds. Importing one of these modules then costs a run nothing."""

import _functools
import sys

# The C cache recurses on the native stack, and stops at 300 levels. The Python one does not.
del _functools._lru_cache_wrapper

import gc
import site

for name in """
    __future__ abc array bisect cmath collections contextlib copy dataclasses datetime decimal enum fractions
    functools hashlib heapq inspect io itertools json math numbers operator os re string struct textwrap typing
    unicodedata unittest
""".split():
    __import__(name)

sys.path.append('/guest')
# The link's modules import one another, and this one has to come first.
import petri.link.calls
import petri.main

sys.path.pop()
for path in [path for path in sys.path_importer_cache if path.startswith('/guest')]:
    del sys.path_importer_cache[path]
petri.main.prepare()
site.setquit()
sys.argv = ['test']
sys.petri_start, sys.petri_serve = petri.main.start, petri.main.serve

# A collection would otherwise walk all of these objects, and so write to every card of the heap.
gc.collect()
gc.freeze()
