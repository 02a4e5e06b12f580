import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

import nnengine
from nnplayground.cli.train import train
from tests.exported import module_of

BIRDS = "id;weight;Kind\n" + "".join(
    f"{n};{n % 20},5;{'goose' if n % 20 > 9 else 'wren'}\n" for n in range(60)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "birds.csv").write_text(BIRDS + "60;NA;wren\n")
    monkeypatch.chdir(tmp_path)


def test_it_trains_reports_and_writes_files(tmp_path):
    flags = "--target kind --layers 5,3 --activation relu --export run.json --export net.py --predict birds.csv out.csv"
    printed = subprocess.check_output(
        [sys.executable, "-m", "nnplayground", "train", "birds.csv", *flags.split()], text=True
    )
    assert "Kind (2 classes) from weight\n" in printed
    assert "Left out 1 of 61 rows." in printed
    assert float(printed.split("test_accuracy")[1]) > 0.9
    run = nnengine.load("run.json")
    assert (run.epoch, [(layer.units, layer.activation) for layer in run.config.layers]) == (
        300,
        [(5, "relu"), (3, "relu")],
    )
    assert module_of((tmp_path / "net.py").read_text())["predict"]([[9]]) == pytest.approx(run.predict([[9]]))
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("0;0,5;wren;wren;0,9")


def invoked(flags):
    (app := typer.Typer()).command()(train)
    return CliRunner().invoke(app, flags.split())


def test_a_regression_reports_its_fit_and_new_rows_are_read_like_the_table(tmp_path):
    rows = "".join(f"{n % 7},{n % 5},{n % 7 * 300 + n % 5 * 100}\n" for n in range(70))
    (tmp_path / "flats.csv").write_text(f"этаж,b,цена\n{rows}", "cp1251")
    result = invoked("flats.csv --encoding cp1251 --input этаж,b --predict flats.csv out.csv")
    assert float(result.stdout.split("test_r_squared")[1]) > 0.97
    assert (tmp_path / "out.csv").read_text("utf-8-sig").startswith("этаж,b,цена,predicted цена")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_is_read_as_editors_and_shells_save_it(encoding, tmp_path):
    (tmp_path / "mine.json").write_text('{"layers": [{"units": 7}]}', encoding)
    assert invoked("birds.csv --config mine.json --epochs 1 --export run.json").exit_code == 0
    assert [layer.units for layer in nnengine.load("run.json").config.layers] == [7]


def test_a_table_to_predict_is_checked_before_training(tmp_path):
    (tmp_path / "new.csv").write_text("a,b\n1,2\n")
    output = invoked("birds.csv --predict new.csv out.csv").output
    assert output == 'The table has no column "weight"; its columns are a, b.\n'


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--target sort", "not a column"),
        ("--export birds.csv", "used twice"),
        ("--export net.txt", "FORMAT=FILE"),
        ("--export nowhere/net.py", "folder that exists"),
        ("--layers many", "whole numbers"),
        ("--layers 900", "the limit is 512"),
        ("--config birds.csv", "not JSON"),
        ("--separator dash", "separator is"),
        ("--target weight --input id --activation linear --optimizer sgd --learning-rate 100", "rate"),
    ],
)
def test_a_mistake_ends_with_its_cause(flags, cause, tmp_path):
    result = invoked(f"birds.csv {flags}")
    assert (result.exit_code, isinstance(result.exception, SystemExit)) == (1, True)
    assert cause in result.output
    assert (tmp_path / "birds.csv").read_text().startswith(BIRDS)


def test_a_schedule_is_fitted_to_the_epochs_and_the_validation_share_is_reported():
    rules = "--optimizer adamw --weight-decay 0.1 --clip-norm 1 --validation-fraction 0.25 --patience 500"
    result = invoked(
        f"birds.csv --epochs 50 --learning-rate 0.02 --schedule warmup_cosine {rules} --export run.json"
    )
    assert "30 rows train, 15 validate and 15 test." in result.stdout
    assert "validation_accuracy" in result.stdout
    rates = nnengine.load("run.json").history().learning_rate
    assert (rates[5], rates[50]) == pytest.approx((0.02, 0.002))
    assert rates[49] > rates[50]
