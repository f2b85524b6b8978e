from benchmarks.faults import VICTIMS, run_faults


def test_killing_each_part_once_loses_and_doubles_nothing(stack, site_name):
    found = run_faults(stack, site_name, kills=len(VICTIMS), seed=1)

    assert set(found["kills"]) == set(VICTIMS)
    assert (found["lost"], found["extra"], found["broken chains"]) == (0, 0, 0)
    assert found["in the warehouse"] == found["in the summary"] == found["acknowledged"] > 100
