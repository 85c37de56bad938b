"""The pytest plugin of scripts/check-triton: runs a sample of Triton's tests on the emulator, and notes each outcome."""

import json
import random
from pathlib import Path

import pytest

import lanec.triton

outcomes: dict[str, tuple[str, str]] = {}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--chip")
    parser.addoption("--compiler", choices=["lanec", "llvm"])
    parser.addoption("--sample", type=int)
    parser.addoption("--seed", type=int)
    parser.addoption("--outcomes", type=Path)


def pytest_configure(config: pytest.Config) -> None:
    lanec.triton.use_emulator(config.option.chip, step_limit=10**9)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    chosen = random.Random(config.option.seed).sample(
        range(len(items)), min(len(items), config.option.sample)
    )
    items[:] = [items[index] for index in sorted(chosen)]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    # Some fixtures reset Triton's hooks, so this comes after them.
    if item.config.option.compiler == "lanec":
        lanec.triton.install()


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call" or not report.passed:
        errors = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
        outcomes[report.nodeid] = report.outcome, " ".join(errors)[:300]


def pytest_sessionfinish(session: pytest.Session) -> None:
    if not hasattr(session.config, "workerinput"):
        session.config.option.outcomes.write_text(json.dumps(outcomes))
