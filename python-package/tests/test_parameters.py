"""Signatures and the command's help must agree with the parameters that the core declares."""

import inspect
import pickle
import re

import pytest

import adsegment
from adsegment import InputError
from adsegment._call import call_core
from adsegment.cli import main
from adsegment.sklearn import LDA

PARAMETERS = call_core("list_parameters").fillna({"default": ""})
FUNCTION_NAMES = PARAMETERS.function.unique().tolist()


def get_declared_parameters(function_name):
    rows = PARAMETERS[PARAMETERS.function == function_name]
    return {row.parameter: row for row in rows.itertuples()}


def format_default(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


def test_every_exported_function_is_declared():
    exported = {name for name in adsegment.__all__ if inspect.isfunction(getattr(adsegment, name))}
    assert exported - {"plot", "example_search_log"} == set(FUNCTION_NAMES)


@pytest.mark.parametrize("function_name", FUNCTION_NAMES)
def test_signature_matches_declaration(function_name):
    declared = get_declared_parameters(function_name)
    parameters = inspect.signature(getattr(adsegment, function_name)).parameters
    assert parameters.keys() - {"threads", "progress"} == declared.keys()
    for name, row in declared.items():
        default = parameters[name].default
        if default is inspect.Parameter.empty:
            assert row.required, name
        elif default is not None:
            assert format_default(default) == row.default, name


@pytest.mark.parametrize("function_name", FUNCTION_NAMES)
def test_function_passes_no_defaults_and_is_picklable(function_name):
    function = getattr(adsegment, function_name)
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    assert set(defaults) <= {None}, "apply @omit_defaults"
    assert pickle.loads(pickle.dumps(function)) is function


def test_estimator_has_the_options_of_fit_lda():
    declared = get_declared_parameters("fit_lda")
    defaults = LDA().get_params()
    defaults["seed"] = defaults.pop("random_state")
    del defaults["n_components"], defaults["n_jobs"]
    assert defaults.keys() == declared.keys() - {"x", "k", "columns", "unknown_users"}
    for name, default in defaults.items():
        assert default is None or format_default(default) == declared[name].default, name


@pytest.mark.parametrize(
    ("command", "function_names"),
    [
        ("segment", ["as_audience", "clean_audience", "cross_validate", "plan_targeting"]),
        ("cap", ["as_impression_log", "fit_caps", "compare_caps"]),
    ],
)
def test_help_shows_every_declared_default(command, function_names, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    with pytest.raises(SystemExit):
        main([command, "--help"])
    option_entries = re.split(r"\n  (?=--)", capsys.readouterr().out)[1:]
    help_texts = {re.match(r"--([\w-]+)", entry)[1]: entry for entry in option_entries}
    rows = PARAMETERS[PARAMETERS.function.isin(function_names) & (PARAMETERS.default != "")]
    for row in rows.itertuples():
        assert f"(default: {row.default})" in help_texts[row.parameter.replace("_", "-")]


def test_core_version_matches_package():
    assert call_core("get_version") == adsegment.__version__


def test_unknown_argument_is_named_in_error():
    with pytest.raises(InputError, match=r"simulate_display_log\(\) has no parameter `user`"):
        call_core("simulate_display_log", user=10)


def test_explicit_default_conflicts_with_policy():
    log = adsegment.as_impression_log(adsegment.simulate_display_log(200).impressions)
    policy = adsegment.fit_caps(log, method="mean", count="impressions")
    expected = adsegment.replay_cap(log, policy.default_cap, 1, 1, count="impressions")
    assert adsegment.replay_cap(log, policy, 1, 1).equals(expected)
    assert adsegment.replay_cap(log, policy, 1, 1, count="impressions").equals(expected)
    with pytest.raises(InputError) as error:
        adsegment.replay_cap(log, policy, 1, 1, count="views")
    assert str(error.value) == (
        '`count` is "views", but the policy was fitted with `count` = "impressions". '
        "Omit `count` or refit the policy."
    )
