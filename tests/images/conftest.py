"""Fixtures for the tests of DICOM, TIFF and folders of slices."""

from formats.optional_libraries import skip_without_a_library  # noqa: F401
