import pandas as pd

from adsegment.cli import main


def test_demo_cross_validates_multiple_k(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path / "new")]) == 0
    assert "Held-out lift" in capsys.readouterr().out
    gains = pd.read_csv(tmp_path / "new" / "gains.csv").query("reach == 0.2")
    assert len(gains) > 1
    assert gains.lower.max() > 0.5


def test_demo_fits_caps(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    assert "campaign 8, clicked before: " in capsys.readouterr().out
    profit = pd.read_csv(tmp_path / "comparison.csv", index_col="method").profit
    assert profit["profit"] > profit["static"] > profit["none"]


def test_output_directory_creation_failure_is_reported(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["demo", "--out", str(tmp_path / "file")]) == 1
    assert "file" in capsys.readouterr().err
