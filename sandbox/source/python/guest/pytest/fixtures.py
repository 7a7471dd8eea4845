import inspect
from contextlib import ExitStack
from types import CoroutineType, GeneratorType

from petri import host, world
from pytest import marks

BUILT_IN = {}


class Fixture:
    def __init__(self, function, scope='function', params=None, autouse=False, ids=None, name=None):
        self.function = function
        self.scope = scope if scope in ('function', 'class') else 'module'
        self.params = None if params is None else list(params)
        self.autouse = autouse
        self.ids = ids
        self.name = name or function.__name__


def fixture(function=None, **options):
    return Fixture(function, **options) if function else lambda function: Fixture(function, **options)


def parameters(function):
    """The names that a function needs values for. `mock.patch` gives the first ones itself."""
    named = inspect.signature(function).parameters.values()
    single = [it for it in named if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY)]
    names = [it.name for it in single if it.default is it.empty]
    patches = getattr(function, 'patchings', ())
    return names[sum(not it.attribute_name and repr(it.new) == 'sentinel.DEFAULT' for it in patches) :]


class FixtureRequest:
    def __init__(self, test, home):
        self.getfixturevalue = test.value
        self.addfinalizer = home.cleanup.callback
        self.instance = test.instance
        self.cls = test.instance and type(test.instance)


def _finish(generator):
    next(generator, None)


class Scope:
    """The fixtures of a module, a class or one test, with the values that live as long as it does."""

    def __init__(self, kind, members, outer=None):
        self.kind = kind
        self.outer = outer
        own = {value.name: value for _, value in members if type(value) is Fixture}
        self.fixtures = (outer.fixtures if outer else BUILT_IN) | own
        self.methods = (outer.methods if outer else set()) | (set(own.values()) if kind == 'class' else set())
        self.cleanup = ExitStack()
        self.made = {}
        self.given = {}
        self.instance = None
        self.used = ()

    def for_test(self, given, instance, used):
        scope = Scope('function', (), self)
        scope.given, scope.instance, scope.used = given, instance, used
        return scope

    def _automatic(self):
        return [name for name, it in self.fixtures.items() if it.autouse]

    def parameter_sets(self, names, given):
        """The cases of each fixture with `params` that a test needs."""
        needed = list(dict.fromkeys([*self._automatic(), *names]))
        sets = []
        for name in needed:
            if name in self.fixtures and name not in given:
                it = self.fixtures[name]
                needed += [other for other in parameters(it.function) if other not in needed]
                if it.params is not None:
                    sets.append(marks.cases(f'{name}.param', it.params, ids=it.ids))
        return sets

    def arguments(self, test):
        for name in (*self._automatic(), *self.used):
            self.value(name)
        return {name: self.value(name) for name in parameters(test)}

    def value(self, name):
        if name in self.given:
            return self.given[name]
        if name == 'request':
            return FixtureRequest(self, self)
        if name not in self.fixtures:
            host.signal('unsupported', f'the fixture {name}')
            raise LookupError(f'There is no fixture called {name}.')
        it = self.fixtures[name]
        # A value that depends on a parameter is made again for each test.
        home = self
        while home.kind != it.scope and home.outer and not self.parameter_sets([name], ()):
            home = home.outer
        if it not in home.made:
            home.made[it] = self._make(it, home)
        return home.made[it]

    def _make(self, it, home):
        function = it.function.__get__(self.instance) if it in self.methods else it.function
        request = FixtureRequest(self, home)
        if it.params is not None:
            request.param = self.given[f'{it.name}.param']
        value = function(**{name: request if name == 'request' else self.value(name) for name in parameters(function)})
        if type(value) is CoroutineType:
            return world.wait_for(value)
        if type(value) is not GeneratorType or not inspect.isgeneratorfunction(function):
            return value
        home.cleanup.callback(_finish, value)
        return next(value)
