"""Turns values into messages and back.

A message holds only atoms, lists and tuples, and the host checks that. In it an atom stands for itself, and any other
value is a tuple that starts with a tag.
"""

import marshal
from types import CodeType, FrameType, TracebackType

from petri import host
from petri.link import containers, guards, instances, mirrors, objects, values
from petri.link.containers import KIND_OF
from petri.link.values import ATOMS, IMMUTABLE_BASES, PARTS

TUPLE, CONTAINER, SENDERS, RECEIVERS, NAMED, VALUE = range(6)
CLASS, INSTANCE = range(2)

# These lead to the test's variables, so the solution gets None for them.
REVEALING = frozenset({CodeType, FrameType, TracebackType})

# The version that writes a repeated number or text once.
MARSHAL_VERSION = 4

# A longer list is worth checking, in case it holds only atoms and need not be copied.
LONG = 100

# While a message is being read its containers are half filled, so a call made then must not look for changes.
reading = 0

# While the test compares containers the solution must not change them: a dict that it emptied would equal anything.
judging = 0


class Writer:
    __slots__ = ('new_containers', 'new_objects', 'pending')

    def __init__(self, pending):
        self.new_containers = []
        self.new_objects = []
        self.pending = pending

    def nodes(self, items):
        if len(items) > LONG and type(items) is list and ATOMS.issuperset(map(type, items)):
            return items
        return [item if type(item) in ATOMS else self.node(item) for item in items]

    def node(self, value):
        cls = type(value)
        if cls is tuple:
            return TUPLE, self.nodes(value)
        if cls in KIND_OF:
            return CONTAINER, containers.numbers.get(id(value)) or self.add_container(value, KIND_OF[cls])
        if id(value) in objects.handle_numbers:
            return RECEIVERS, objects.handle_numbers[id(value)]
        if id(value) in objects.export_numbers and not issubclass(cls, type):
            return SENDERS, objects.export_numbers[id(value)]
        if host.in_test and cls in REVEALING:
            return None
        name = cls.__module__, cls.__qualname__
        if name in PARTS and values.name_of(cls):
            return VALUE, *name, self.nodes(PARTS[name](value))
        if name := values.name_of(value):
            return NAMED, *name
        return self.mirrored_class(value) if issubclass(cls, type) else (SENDERS, self.add_instance(value))

    def add_container(self, container, kind):
        attribute = containers.KINDS[kind][1]
        setting = self.nodes([getattr(container, attribute)])[0] if attribute else None
        number = containers.add(container, kind)
        self.new_containers.append((number, kind, setting))
        self.pending.append(number)
        return number

    def class_of_instance(self, cls):
        """Only classes whose instances can be copied are the other side's own. The rest are mirrored."""
        if objects.is_handle(cls):
            return self.node(cls)
        name = cls.__module__, cls.__qualname__
        copied = cls in IMMUTABLE_BASES or issubclass(cls, BaseException) and values.is_shared_class(cls, name)
        return (NAMED, *name) if copied and values.name_of(cls) else self.mirrored_class(cls)

    def mirrored_class(self, cls):
        if id(cls) not in objects.export_numbers:
            bases = [self.class_of_instance(base) for base in cls.__bases__ if base is not object]
            self.new_objects.append((objects.export(cls), CLASS, bases, *mirrors.describe(cls)))
        return SENDERS, objects.export_numbers[id(cls)]

    def add_instance(self, value):
        cls = self.class_of_instance(type(value))
        state = self.nodes(instances.state_of(value))
        number = objects.export(value)
        self.new_objects.append((number, INSTANCE, [cls, *state]))
        if host.in_test:
            guards.note_export(value)
        return number


def write(items, watch):
    """Returns the message, and the containers that its answer has to cover. With `watch`, changes go with it."""
    writer = Writer(list(containers.table) if watch else [])
    body = writer.nodes(items)
    changes = []
    for number in writer.pending:
        contents = containers.changed_contents(number)
        if contents is not None:
            changes.append((number, writer.nodes(contents)))
    contents = None
    unused, too_large = containers.remove_unused() if watch and containers.table else ([], False)
    message = writer.new_containers, writer.new_objects, changes, body, unused, too_large, watch and not judging
    return marshal.dumps(message, MARSHAL_VERSION), containers.set_aside(too_large)


def _values(nodes):
    if len(nodes) > LONG and tuple not in map(type, nodes):
        return nodes
    return [_value(node) if type(node) is tuple else node for node in nodes]


def _value(node):
    tag = node[0]
    if tag == CONTAINER:
        return containers.table[node[1]][0]
    if tag == TUPLE:
        return tuple(_values(node[1]))
    if tag == RECEIVERS:
        return objects.exported[node[1]]
    if tag == SENDERS:
        handle = objects.handles[node[1]]
        guards.built.discard(id(handle))
        return handle
    if tag == NAMED:
        return values.named(node[1], node[2])
    if node[1:3] not in PARTS:
        raise TypeError('The message is malformed.')
    return values.named(node[1], node[2])(*_values(node[3]))


def read(message):
    """Returns the items, the containers that an answer has to cover, and whether it may look for changes."""
    global reading
    new_containers, new_objects, changes, body, unused, too_large, watch = marshal.loads(message)
    if judging:
        changeable = {number for number, _, _ in new_containers}
        changes = [change for change in changes if change[0] in changeable]
    reading += 1
    try:
        for number, kind, setting in new_containers:
            containers.add_copy(number, kind, None if type(setting) is tuple else setting)
        for number, kind, nodes, *details in new_objects:
            make = mirrors.make_class if kind == CLASS else instances.make
            objects.adopt(number, make(_values(nodes), *details))
        # A defaultdict's factory may be one of the new objects.
        for number, _, setting in new_containers:
            if type(setting) is tuple:
                containers.table[number][0].default_factory = _value(setting)
        for number, nodes in changes:
            containers.fill(number, _values(nodes))
        items = _values(body)
    finally:
        reading -= 1
    for number in unused:
        containers.remove(number)
    return items, containers.set_aside(too_large), watch
