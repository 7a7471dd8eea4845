"""Runs tests that are written for pytest: functions called `test…`, alone or in classes called `Test…`."""

import unittest
from itertools import product
from types import CoroutineType, FunctionType, GeneratorType

from petri import world
from petri.link import guards, objects
from petri.tests import report, unittests
from pytest import fixtures, marks


def _is_test(name, value):
    return name.startswith('test') and type(value) is FunctionType


def _is_test_class(name, value):
    is_class = name.startswith('Test') and issubclass(type(value), type) and not objects.is_handle(value)
    return is_class and not unittests.is_case(value) and value.__init__ is object.__init__


def _members(cls):
    return {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}


def _hooks(cleanup, owner, kind, argument):
    """Calls the owner's `setup_<kind>` now, and its `teardown_<kind>` at the end."""

    def call(name):
        hook = getattr(owner, name, None)
        if callable(hook) and not objects.is_handle(hook):
            hook(*[argument][: len(fixtures.parameters(hook))])

    call(f'setup_{kind}')
    cleanup.callback(call, f'teardown_{kind}')


def _call(test, scope, owner, kind):
    with scope.cleanup:
        _hooks(scope.cleanup, owner, kind, test)
        result = test(**scope.arguments(test))
        if type(result) is CoroutineType:
            world.wait_for(result)
        elif type(result) is GeneratorType:
            raise TypeError('A test cannot be a generator.')


def _run_case(name, all_marks, call):
    report.start(name)
    expected = None
    try:
        marks.skip_if_marked(all_marks)
        expected = marks.expected_failure(all_marks)
        call()
    except unittest.SkipTest:
        report.skip()
    except BaseException as error:
        if expected is not None and isinstance(error, expected.get('raises') or Exception):
            guards.exposed_failures.clear()
        else:
            report.raised(error)
    else:
        if expected and expected.get('strict'):
            report.fail('The test was expected to fail, and it passed.')
    report.finish()


def _run_test(name, function, outer, outer_marks, module, cls=None):
    own_marks = [*marks.of(function), *outer_marks]
    choices = marks.parameter_sets(own_marks)
    given = {key for choice in choices for case in choice for key in case.values}
    used = [used for mark in own_marks if mark.name == 'usefixtures' for used in mark.args]
    choices += outer.parameter_sets([*fixtures.parameters(function), *used], given)
    for cases in product(*choices):
        values = {key: value for case in cases for key, value in case.values.items()}

        def call():
            instance = cls and cls()
            test = getattr(instance, name.rpartition('.')[2]) if cls else function
            scope = outer.for_test(values, instance, used)
            _call(test, scope, instance if cls else module, 'method' if cls else 'function')

        label = f"{name}[{'-'.join(case.id for case in cases)}]" if cases else name
        _run_case(label, [*own_marks, *(mark for case in cases for mark in case.marks)], call)


def _run_class(name, cls, outer, outer_marks, module):
    members = _members(cls)
    scope = fixtures.Scope('class', members.items(), outer)
    class_marks = [*marks.of(cls), *outer_marks]
    with scope.cleanup:
        _hooks(scope.cleanup, cls, 'class', cls)
        for member, value in members.items():
            function = value.__func__ if type(value) in (staticmethod, classmethod) else value
            if _is_test(member, function):
                _run_test(f'{name}.{member}', function, scope, class_marks, module, cls)
            elif _is_test_class(member, value):
                _run_class(f'{name}.{member}', value, scope, class_marks, module)


def run(module, members, conftests):
    tests = [member for member in members if _is_test(*member) or _is_test_class(*member)]
    if not tests:
        return
    scope = fixtures.Scope('module', [item for it in (*conftests, module) for item in vars(it).items()])
    with scope.cleanup:
        _hooks(scope.cleanup, module, 'module', module)
        for name, value in tests:
            (_run_test if _is_test(name, value) else _run_class)(name, value, scope, marks.of(module), module)
