"""Each family's parameters, beside its reference implementation.

The reference is for reading and for checking the C. It is not constant-time.
"""
