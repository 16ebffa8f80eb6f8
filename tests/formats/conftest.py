"""Fixtures for the tests of formats with a header."""

from optional_libraries import skip_without_a_library  # noqa: F401
