"""How runs get along: overlap, locks, groups, retries, chunks, confirmation and steering."""

import time

from harness import seconds, until_exists, wait_for

CHUNKS_OF_800 = """
from=${DULY_CURSOR:-0}
to=$((from + DULY_LIMIT < 800 ? from + DULY_LIMIT : 800))
echo $DULY_JOB $from >> calls
printf 'progress=%s/800\\ncount.items=%s\\n' $to $((to - from)) >> "$DULY_REPORT"
[ $to = 800 ] || echo cursor=$to >> "$DULY_REPORT"
"""


def held(**keys):
    """A job that notes its start in a file of its name, and goes on until there is a file go."""
    return {"command": f"echo $DULY_RUN_ID >> $DULY_JOB; {until_exists('go')}"} | keys


def noting(**keys):
    return {"command": "echo $DULY_JOB >> ran"} | keys


def test_each_overlap_policy(duly):
    duly.apply(**{policy: held(schedule="every 1s", overlap=policy)
                  for policy in ("queue", "skip", "replace", "allow")})
    duly.serve()
    duly.wait_for_runs("queue", "skipped")
    duly.wait_for_runs("skip", "skipped", 2)
    duly.wait_for_lines("replace", 2)
    duly.wait_for_runs("allow", "running", 3)
    assert duly.states("queue")[:3] == ["running", "queued", "skipped"]
    assert duly.states("skip")[:3] == ["running", "skipped", "skipped"]
    assert duly.states("replace")[0] == "cancelled"
    assert len(duly.lines("queue")) == len(duly.lines("skip")) == 1
    duly.touch("go")
    assert duly.wait_for_lines("queue", 2)[1] == str(duly.runs("queue")[1]["id"])


def test_jobs_that_share_a_lock_never_overlap_across_three_processes(duly):
    command = "echo start $DULY_JOB >> marks; sleep 0.02; echo end $DULY_JOB >> marks"
    locks = {"a": ["x", "y"], "b": ["y", "z"], "c": ["z", "x"]}
    duly.apply(**{name: {"schedule": "@daily", "command": command, "overlap": "allow",
                         "locks": locks[name], "group": name} for name in locks})
    for name in locks:
        duly.serve("--group", name, "--node", name)
    for name in locks:
        duly("backfill", name, "--from", "2020-01-01", "--to", "2020-01-10")
    marks = duly.wait_for_lines("marks", 60)
    assert marks[1::2] == [mark.replace("start", "end") for mark in marks[::2]]
    assert all(run["node"] == run["job"] for run in duly.wait_for_runs(None, "succeeded", 30))


def test_a_full_group_delays_no_other(duly):
    duly.apply({"groups": {"data": {"slots": 1}}}, first=held(group="data"),
               second=held(group="data"), other=noting())
    duly.serve()
    duly("run", "first")
    duly.wait_for_lines("first")
    duly("run", "second")
    duly.run("other")
    assert "data" in duly("why", "second").stdout and duly.lines("second") == []
    duly.touch("go")
    duly.wait_for_lines("second")


def test_a_tick_keeps_to_its_group_its_job_limit_and_priorities(duly):
    duly.apply(low=noting(priority=-1), usual=noting(), high=noting(priority=1),
               data=noting(group="data"))
    for job in "low", "usual", "high", "data":
        duly("run", job)
    assert duly.json("tick", "--group", "data")["started"] == 1
    duly("tick", "--max-jobs", 2, "--slots", 1)
    assert duly.lines("ran") == ["data", "high", "usual"]


def test_no_tick_is_suggested_for_a_job_that_needs_a_service(duly):
    duly.apply(job=noting(executor="service", schedule="@yearly"))
    duly.start("run", "job", "--wait").wait_for_log("Waiting for a service")
    assert "tick" not in duly("why", "job").stdout
    duly("config", "set", "use_service", "off")
    duly.wait_for_runs("job", "succeeded")
    assert "`duly tick`" in duly("why", "job").stdout


def test_a_half_done_run_is_said_to_hold_its_lock_between_attempts(duly):
    duly.apply(half={"command": '[ -z "$DULY_CURSOR" ] && echo cursor=1 >> "$DULY_REPORT"',
                     "locks": ["a"], "retry": {"attempts": 2, "delay": "1h"}},
               other=noting(locks=["a"]))
    duly("run", "half")
    duly("run", "other")
    duly("tick")
    assert "which run 1 of half holds" in duly("why", "other").stdout


def test_an_interrupted_wait_starts_no_further_run(duly):
    duly.apply(job=noting(run_on="all"))
    for node in "a", "b":
        duly("tick", "--node", node)
    waiter = duly.start("run", "job", "--wait", "--node", "b")
    waiter.wait_for_log("Waiting for the next tick on a")
    waiter.terminate()
    waiter.finish(1)
    assert duly.states("job") == ["cancelled", "cancelled"] and duly.lines("ran") == []


def test_a_tick_leaves_a_services_job_until_told_otherwise(duly):
    duly.apply(job=noting(executor="service"))
    duly("run", "job")
    duly("tick")
    assert duly.states() == ["queued"]
    duly("config", "set", "use_service", "off")
    duly("tick")
    assert duly.lines("ran") == ["job"]


def test_retries_back_off_and_keep_their_key(duly):
    duly.apply(job={"command": "echo $DULY_IDEMPOTENCY_KEY $(date +%s.%N) >> tries; "
                               "[ $DULY_ATTEMPT = 3 ]", "retry": {"attempts": 3, "delay": "200ms"}})
    assert duly.run("job")["attempt"] == 3
    keys, times = zip(*map(str.split, duly.lines("tries")))
    assert keys == ("1-1",) * 3
    assert float(times[1]) - float(times[0]) >= 0.2 and float(times[2]) - float(times[1]) >= 0.4


def test_a_precondition_holds_the_command_back(duly):
    duly.apply(fails=noting(precondition={"command": "test -e ready", "message": "Not ready"}),
               skips=noting(precondition={"command": "test -e ready", "otherwise": "skip"}))
    run = duly.run("fails", status=1)
    assert run["state"] == "failed" and "Not ready" in run["message"]
    assert duly.run("skips", status=None)["state"] == "skipped"
    duly.touch("ready")
    duly.run("fails")
    assert duly.lines("ran") == ["fails"]


def test_jobs_follow_others_but_not_their_dry_runs(duly):
    duly.apply(first={"command": "test -e works", "dry_run": "echo rehearsed >> ran"},
               **{on: noting(after={"job": "first", "on": on})
                  for on in ("success", "failure", "always")})
    for flags, expected in [(["--dry-run"], {"rehearsed"}), ([], {"failure", "always"}),
                            ([], {"success", "always"})]:
        duly.write("ran", "")
        duly("run", "first", *flags)
        duly("tick")
        assert set(duly.lines("ran")) == expected
        if not flags:
            duly.touch("works")
    assert "first" in duly.refuses("edit", "first", "--set", "after=always")


def test_a_report_shows_while_the_run_goes_and_after(duly):
    duly.apply(job={"command": f"exec >> $DULY_REPORT; echo progress=5/8; {until_exists('go')}; "
                               "echo count.made=12; echo error=row 7: no price; echo message=Done"})
    duly.serve()
    duly("run", "job")
    wait_for(lambda: duly.json("runs", 1)["progress"] == {"done": 5, "total": 8})
    duly.touch("go")
    duly.wait_for_runs("job", "finished_with_errors")
    run = duly.json("runs", 1)
    assert (run["message"], run["counts"], run["errors"]) == (
        "Done", {"made": 12}, ["row 7: no price"])


def test_two_jobs_of_800_items_finish_in_two_ticks(duly):
    duly.apply(a={"command": CHUNKS_OF_800}, b={"command": CHUNKS_OF_800})
    duly("run", "a")
    duly("run", "b")
    duly("tick", "--chunks", 1)
    assert duly.states() == ["queued"] * 2 and sorted(duly.lines("calls")) == ["a 0", "b 0"]
    duly("tick", "--chunks", 1)
    assert [(run["state"], run["counts"]) for run in duly.runs()] == [
        ("succeeded", {"items": 800})] * 2


def test_runs_take_turns_and_no_chunk_starts_past_the_budget(duly):
    duly("config", "set", "chunk.size", 400)
    duly.apply(a={"command": CHUNKS_OF_800}, b={"command": CHUNKS_OF_800},
               slow={"command": "sleep 0.3" + CHUNKS_OF_800})
    duly("run", "a")
    duly("run", "b")
    duly("tick", "--slots", 1)
    duly("run", "slow")
    duly("tick", "--budget", "200ms")
    assert duly.lines("calls") == ["a 0", "b 0", "a 400", "b 400", "slow 0"]


def test_a_retry_resumes_from_the_cursor(duly):
    duly.apply(job={"command": CHUNKS_OF_800 + "[ $from = 0 -o $DULY_ATTEMPT = 2 ]"})
    duly.run("job", status=1)
    assert duly.json("retry", 1, "--wait")["counts"] == {"items": 800}
    assert duly.lines("calls") == ["job 0", "job 500", "job 500"]


def test_a_run_that_asks_holds_no_lock_and_goes_on_only_if_confirmed(duly):
    duly.apply(other={"command": "true", "locks": ["db"]}, job={
        "locks": ["db"], "dry_run": True, "command":
        'if [ "$DULY_CONFIRMED$DULY_DRY_RUN" ]; then echo $DULY_RUN_ID $DULY_DRY_RUN >> ran; '
        'else echo "confirm=would delete 7904 rows" >> "$DULY_REPORT"; fi'})
    assert duly.run("job", status=1)["message"] == "would delete 7904 rows"
    duly.run("other")
    duly("reject", 1)
    duly("confirm", duly.run("job", status=1)["id"], "--wait")
    duly.run("job", "--dry-run")
    assert duly.states("job") == ["cancelled", "succeeded", "succeeded"]
    assert duly.lines("ran") == ["3", "4 1"]


def test_a_pause_is_on_record_and_is_not_made_up_for(duly):
    duly.apply(job={"schedule": "every 1s", "catch_up": "all", "tags": ["feeds"],
                    "command": "echo $DULY_DUE_AT >> ran"})
    duly("pause", "--tag", "feeds")
    paused_at = time.time()
    duly.serve()
    wait_for(lambda: time.time() > paused_at + 2)
    assert "paused" in duly("why", "job").stdout and duly.lines("ran") == []
    resumed_at = time.time()
    duly("resume", "job")
    wait_for(lambda: any(seconds(due) > resumed_at for due in duly.lines("ran")))
    assert not any(paused_at < seconds(due) < resumed_at for due in duly.lines("ran"))
    assert sum(run["count"] for run in duly.runs("job", "skipped")) >= 2


def test_a_pause_of_everything_ends_by_itself(duly):
    duly.serve()
    until = seconds(duly.json("pause", "--until", "2s")["until"])
    duly.apply(job={"schedule": "every 1s", "command": "echo $DULY_DUE_AT >> ran"})
    assert seconds(duly.wait_for_lines("ran")[0]) >= until


def test_skipping_and_backfilling_touch_each_due_time_once(duly):
    duly.apply(job={"schedule": "0 2 1 1 *", "command": "echo $DULY_DUE_AT >> ran"})
    due = duly.jobs()["job"]["next_due_at"]
    assert duly.json("skip", "job")["due_at"] == due < duly.jobs()["job"]["next_due_at"]
    assert "skipped" in duly("why", "job", "--at", due).stdout
    for last_day in "2021-01-01", "2022-01-01":
        duly("backfill", "job", "--from", "2020-01-01", "--to", last_day)
        duly("tick")
    assert duly.lines("ran") == [f"{year}-01-01T02:00:00Z" for year in (2020, 2021, 2022)]
