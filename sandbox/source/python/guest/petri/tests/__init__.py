"""Finds a task's tests, runs them and tells the host how they went. Only the test's interpreter runs this."""
