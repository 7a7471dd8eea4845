"""Runs inside CPython. One interpreter has the test and another the solution, and both start from the same image."""
