"""Runs `unittest.TestCase` classes."""

import unittest

from petri import host
from petri.link import guards
from petri.tests import assertions, report


def _name(test):
    return test.id().removeprefix('__main__.')


class Result(unittest.TestResult):
    def startTest(self, test):
        report.start(_name(test))

    def stopTest(self, test):
        report.finish()

    def addError(self, test, error):
        report.raised(error[1], _name(test))

    addFailure = addError

    def addSubTest(self, test, subtest, error):
        if error is not None:
            report.raised(error[1], assertions.show(_name(subtest), str))

    def addSkip(self, test, reason):
        report.skip()

    def addExpectedFailure(self, test, error):
        guards.exposed_failures.clear()

    def addUnexpectedSuccess(self, test):
        report.fail('The test was expected to fail, and it passed.')


def is_case(value):
    return issubclass(type(value), type) and issubclass(value, unittest.TestCase)


def run(classes):
    loader = unittest.TestLoader()
    unittest.TestSuite(map(loader.loadTestsFromTestCase, classes)).run(Result())


def prepare():
    assertions.count_methods(unittest.TestCase)
    usual_skip = unittest.skip
    unittest.skip = lambda reason: _unless_running_skipped(usual_skip, reason)
    # The runner finds the tests by itself once the file has run.
    unittest.main = lambda *_args, **_keywords: None


def _unless_running_skipped(skip, reason):
    if not host.run_skipped:
        return skip(reason)
    return reason if callable(reason) else lambda test: test
