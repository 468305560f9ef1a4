"""What a newcomer tries first. test_manual.py has the README's examples."""

from harness import ROOT


def test_the_quick_start_shows_runs(duly):
    service = duly.serve(ROOT / "examples" / "quickstart.yaml")
    duly.wait_for_runs("hello", "succeeded")
    assert "Hello from run" in duly("logs", "hello").stdout
    assert duly.wait_for_runs("count-items", "succeeded")[0]["counts"] == {"items": 1200}
    assert duly.run("disk-space")["state"] == "succeeded"
    service.stop()
