"""What a newcomer tries first."""

from harness import ROOT, wait_for


def test_the_quick_start_shows_runs(duly):
    service = duly.serve(ROOT / "examples" / "quickstart.yaml")
    duly.wait_for_runs("hello", "succeeded")
    assert "Hello from run" in duly("logs", "hello").stdout
    run = wait_for(lambda: duly.runs("count-items", "succeeded"))[0]
    assert run["counts"] == {"items": 1200}
    assert duly.run("disk-space")["state"] == "succeeded"
    service.stop()
