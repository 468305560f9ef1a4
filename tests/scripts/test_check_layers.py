import subprocess
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / "scripts" / "check-layers"


def check(root, file, text):
    (root / file).parent.mkdir()
    (root / file).write_text(text)
    return subprocess.run([CHECK, root], capture_output=True, text=True)


def test_a_layer_may_include_itself_and_earlier_layers(tmp_path):
    text = '#include "model/job.h"\n#include "base/json.h"\n#include <sys/types.h>\n'
    assert check(tmp_path, "model/job.c", text).returncode == 0


@pytest.mark.parametrize("include", ['"store/store.h"', "<store/store.h>", '"../store/store.h"'])
def test_including_a_later_layer_fails_with_its_line(tmp_path, include):
    result = check(tmp_path, "model/job.h", f"#pragma once\n#include {include}\n")
    assert result.returncode == 1
    assert "model/job.h:2: model may not include" in result.stderr


def test_a_folder_that_is_no_layer_fails(tmp_path):
    result = check(tmp_path, "misc/stuff.c", "")
    assert result.returncode == 1
    assert "misc is not a layer" in result.stderr
