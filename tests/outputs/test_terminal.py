import re

import pytest

from commute.cli.terminal import show_study


def test_the_terminal_leads_with_expanded_figures_and_gives_the_time(metropolis, capsys):
    published = metropolis()
    show_study(published, [])
    printed = " ".join(capsys.readouterr().out.split())
    row = published.districts.set_index("district").loc["Harbour"]
    counts = f"{row['expanded_home_users']:,.0f} {row['expanded_work_users']:,.0f}"
    interval = f"{row['expanded_ratio_low']:.2f}–{row['expanded_ratio_high']:.2f}"
    assert f"Harbour {counts} {row['expanded_ratio']:.2f} {interval} Job-rich" in printed
    assert f"Job-rich {row['resident_mean_min']:.1f}" in printed
    assert "Jobs gather in Harbour" in printed
    assert "each count carries a little noise" in printed


def test_in_chinese_the_terminal_is_chinese_throughout(metropolis, capsys):
    show_study(metropolis("zh"), [])
    printed = capsys.readouterr().out
    names = {"Metropolis", "Harbour", "Midtown", "Orchard", "Hills"}
    assert set(re.findall(r"[A-Za-z_]{2,}", printed)) == names
    assert "万人" in printed


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nothing_is_cut_short_in_eighty_columns(metropolis, capsys, monkeypatch, language):
    for name, value in {"FORCE_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    show_study(metropolis(language), [])
    printed = capsys.readouterr().out
    assert "…" not in printed
    assert max(line.count("─") for line in printed.splitlines()) <= 80
