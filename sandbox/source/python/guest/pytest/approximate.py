import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Complex

from petri.link import guards, objects

NUMBERS = (Complex, Decimal)


class approx:
    """Equals a number, or a list, tuple or dict of numbers, within a tolerance."""

    __hash__ = None

    def __init__(self, expected, rel=None, abs=None, nan_ok=False):
        if isinstance(expected, (set, frozenset)):
            raise TypeError('pytest.approx() only supports ordered sequences')
        self.expected = expected
        self.relative = rel
        self.absolute = abs
        self.nan_ok = nan_ok

    def __repr__(self):
        if isinstance(self.expected, NUMBERS) and not isinstance(self.expected, bool):
            return f'{self.expected} ± {self._tolerance(self.expected):.1e}'
        return f'approx({self.expected!r})'

    def __bool__(self):
        raise AssertionError('approx() has to be compared with something.')

    def __eq__(self, actual):
        expected = self.expected
        if objects.is_handle(actual):
            actual = guards.plain(actual)
        if isinstance(expected, Mapping):
            same_keys = isinstance(actual, Mapping) and actual.keys() == expected.keys()
            return same_keys and all(self._near(actual[key], value) for key, value in expected.items())
        if isinstance(expected, (list, tuple, range)):
            same_length = hasattr(actual, '__len__') and len(actual) == len(expected)
            return same_length and all(map(self._near, actual, expected))
        return self._near(actual, expected)

    def _tolerance(self, expected):
        number = Decimal if isinstance(expected, Decimal) else float
        absolute = number('1e-12') if self.absolute is None else self.absolute
        if self.relative is None and self.absolute is not None:
            return absolute
        return max(absolute, (number('1e-6') if self.relative is None else self.relative) * abs(expected))

    def _near(self, actual, expected):
        if isinstance(expected, bool):
            return actual is expected
        if actual == expected:
            return True
        if not (isinstance(actual, NUMBERS) and isinstance(expected, NUMBERS)):
            return False
        if math.isnan(abs(expected)):
            return self.nan_ok and math.isnan(abs(actual))
        return not math.isinf(abs(expected)) and abs(expected - actual) <= self._tolerance(expected)
