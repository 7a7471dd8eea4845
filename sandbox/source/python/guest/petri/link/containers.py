"""Mutable containers cross by copy, and each message then carries the changes that were made to them.

Both sides keep the same table. A container leaves it when one side no longer holds it. Looking for changes takes time,
so the table is emptied whenever it is large. A call's own arguments are put back for its answer.
"""

from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from operator import is_
from sys import getrefcount

from petri import host

# What the table may hold between calls. A container weighs its items and WEIGHT more.
MOST_WEIGHT = 1000
WEIGHT = 10


def _pairs(mapping):
    return [*mapping, *mapping.values()]


def _fill_mapping(mapping, items):
    half = len(items) // 2
    mapping.clear()
    for key, value in zip(items[:half], items[half:]):
        mapping[key] = value


def _fill_sequence(sequence, items):
    sequence.clear()
    sequence.extend(items)


def _fill_set(members, items):
    """A set's order depends on its table's size, which differs between a literal and a set that grew."""
    members.clear()
    members.update(items)
    if not all(map(is_, members, items)):
        members.clear()
        members.update(dict.fromkeys(items))


# A type, the attribute that an empty one is made from, how to list its contents, and how to replace them.
KINDS = (
    (list, None, list, _fill_sequence),
    (dict, None, _pairs, _fill_mapping),
    (set, None, list, _fill_set),
    (bytearray, None, list, _fill_sequence),
    (Counter, None, _pairs, _fill_mapping),
    (OrderedDict, None, _pairs, _fill_mapping),
    (defaultdict, 'default_factory', _pairs, _fill_mapping),
    (deque, 'maxlen', list, _fill_sequence),
    (array, 'typecode', list, _fill_sequence),
)
KIND_OF = {kind[0]: index for index, kind in enumerate(KINDS)}

# By number: the container, its contents when they last crossed, and its kind.
table = {}
numbers = {}
_count = 0


def add(container, kind):
    global _count
    _count += 1
    number = _count if host.in_test else -_count
    table[number] = [container, None, KINDS[kind]]
    numbers[id(container)] = number
    return number


def add_copy(number, kind, setting):
    make, attribute, _, _ = KINDS[kind]
    container = make() if attribute is None else deque((), setting) if make is deque else make(setting)
    table[number] = [container, [], KINDS[kind]]
    numbers[id(container)] = number


def fill(number, items):
    entry = table[number]
    _, _, contents, replace = entry[2]
    replace(entry[0], items)
    entry[1] = contents(entry[0])


def changed_contents(number):
    """The container's contents, unless the other side already has them."""
    entry = table[number]
    known = entry[1]
    items = entry[2][2](entry[0])
    if known is not None and len(known) == len(items) and all(map(is_, known, items)):
        return None
    entry[1] = items
    return items


def remove(number):
    numbers.pop(id(table.pop(number)[0]), None)


def remove_unused():
    """Returns the numbers that were removed, and whether the rest is too large to keep."""
    removed = []
    weight = 0
    for number in list(table):
        # One reference is the table's, and the other is this call's.
        if getrefcount(table[number][0]) > 2:
            weight += len(table[number][1]) + WEIGHT
        else:
            remove(number)
            removed.append(number)
    return removed, weight > MOST_WEIGHT


def set_aside(too_large):
    """What a call has to put back before its answer."""
    entries = table.copy()
    if too_large:
        table.clear()
        numbers.clear()
    return entries


def put_back(entries):
    for number, entry in entries.items():
        if number not in table:
            table[number] = entry
            numbers[id(entry[0])] = number
    entries.clear()
