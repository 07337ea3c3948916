import pytest


@pytest.fixture
def write_file(tmp_path):
    def write_encoded_text(text, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write_encoded_text
