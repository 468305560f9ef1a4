"""What a newcomer tries first."""

import re
import subprocess
from pathlib import Path

from harness import PATIENCE_S, ROOT


def readme_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)


def readme_block(containing):
    return next(block for block in readme_blocks("sh") if containing in block)


def type_in(duly, lines):
    _, options = duly.invocation([])
    options["env"]["PATH"] = f"{Path(duly.binary).parent}:{options['env']['PATH']}"
    done = subprocess.run(["sh", "-ec", lines], capture_output=True, text=True, timeout=PATIENCE_S,
                          **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_quick_start_shows_runs(duly):
    service = duly.serve(ROOT / "examples" / "quickstart.yaml")
    duly.wait_for_runs("hello", "succeeded")
    assert "Hello from run" in duly("logs", "hello").stdout
    assert duly.wait_for_runs("count-items", "succeeded")[0]["counts"] == {"items": 1200}
    assert duly.run("disk-space")["state"] == "succeeded"
    service.stop()


def test_the_readmes_crontab_runs(duly):
    preparation, serving = readme_block("my.crontab <<").split("duly serve ")
    assert "2 jobs, no problems" in type_in(duly, preparation)
    duly.serve(serving.split()[0]).wait_for_log("run 1 succeeded")
    output = type_in(duly, readme_block("duly logs 1"))
    assert "Say hello" in output
    assert re.search(r"^1 .* succeeded ", output, re.MULTILINE)
    assert re.search(r"^(Up since|Hello at) \d", output, re.MULTILINE)


def test_the_readmes_job_file_runs(duly):
    duly("apply", duly.write("jobs.yaml", readme_blocks("yaml")[0]))
    duly.write("bin/backup", "#!/bin/sh\necho backed up $1\n").chmod(0o755)
    assert "backed up --full" in type_in(duly, readme_block("duly run backup --wait"))
