"""The package of the checkout, on the program of the build."""

import tempfile

import pytest
from support.program import BINARY, require_feature


@pytest.fixture(autouse=True)
def temporary(tmp_path, tmp_path_factory, monkeypatch):
    """The folder of temporary files, in which no call may leave anything."""
    require_feature("parquet")
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("GEOSHARD", str(BINARY))
    monkeypatch.chdir(tmp_path)
    yield folder
    assert list(folder.iterdir()) == []
