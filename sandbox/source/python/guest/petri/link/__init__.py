"""Lets code in one interpreter use the objects of the other.

The test's side trusts nothing that arrives. The solution can change any of this code on its own side.
"""
