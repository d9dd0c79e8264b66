"""The browser's benchmark runs, and measures the match that it says it does."""

import json
import subprocess
import sys

import pytest
from browser import chromium
from web_rig import ROOT, pyodide_folder


@pytest.mark.slow
def test_the_benchmark_times_a_page_that_draws_sixteen_players():
    pyodide_folder()
    with chromium():  # each skips the test if it is missing
        pass
    command = [sys.executable, ROOT / "benchmarks" / "browser.py", "--seconds", "2", "--json"]
    result = json.loads(subprocess.check_output(command))
    assert result["players"] == 16
    assert 0 < result["update_ms_median"] <= result["update_ms_p99"]
    assert result["script_cpu_ms_mean"] > 0
