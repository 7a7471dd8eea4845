import re

import pytest
from petri.tests import assertions


class ExceptionInfo:
    """The context manager that `raises` gives, which then holds what was raised."""

    def __init__(self, expected, pattern, check):
        self._expected = expected
        self._pattern = pattern
        self._check = check

    def __class_getitem__(cls, _item):
        return cls

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        assertions.count()
        if kind is None:
            pytest.fail(f'DID NOT RAISE {self._expected}')
        if not issubclass(kind, self._expected):
            return False
        self.type, self.value, self.tb, self.typename = kind, error, trace, kind.__name__
        if self._pattern is not None:
            self.match(self._pattern)
        if self._check and not self._check(error):
            raise AssertionError(f'The check refused {assertions.show(error)}.')
        return True

    def match(self, pattern):
        text = '\n'.join([str(self.value), *getattr(self.value, '__notes__', ())])
        if not re.search(pattern, text):
            expected, actual = assertions.show(pattern), assertions.show(text)
            raise AssertionError(f'The message does not match.\n  expected: {expected}\n  actual:   {actual}')
        return True

    def errisinstance(self, kinds):
        return isinstance(self.value, kinds)

    def exconly(self, tryshort=False):
        return f'{self.typename}: {self.value}'


def raises(expected=BaseException, *call, **keywords):
    if not call:
        return ExceptionInfo(expected, keywords.get('match'), keywords.get('check'))
    with ExceptionInfo(expected, None, None) as info:
        call[0](*call[1:], **keywords)
    return info
