import belay
import numpy as np
from projects import EXAMPLES


def test_each_tensor_is_a_list_by_rank():
    op = belay.load(EXAMPLES / "all_reduce_add", ranks=3)
    x = [np.full(100, rank, np.float32) for rank in range(3)]
    z = op(x, np.full(100, 10, np.float32), group="all")
    assert [each.tolist() for each in z] == [[33] * 100] * 3
    assert op.run("float32:99", "float32:99", group="all", expect=lambda x, y: [sum(x) + sum(y)] * 3).passed
    assert not op.run(
        "float32:99", "float32:99", group="all", expect=lambda x, y: [sum(x) + sum(y)] * 2 + [x[2]]
    ).passed
