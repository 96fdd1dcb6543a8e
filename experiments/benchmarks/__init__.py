"""Timings of jaxrank and its peers.

Each contender runs in a process of its own, perhaps under another interpreter, so each imports
what it needs inside its function.
"""
