from faults import try_faults


def test_no_due_time_is_doubled_or_lost_and_no_lock_is_shared_under_each_kind_of_fault(tmp_path):
    verdict = try_faults(tmp_path, duration_s=0, seed=1)
    assert verdict["doubled"] == verdict["unaccounted"] == verdict["overlaps"] == []
    assert verdict["starts"] > 0.8 * verdict["due_times"]
