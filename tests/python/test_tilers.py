import json
import pickle

import belay
import ml_dtypes
import pytest
from projects import belay_command


def assert_as_the_command_says(plan, arguments):
    answer = json.loads(belay_command("tile", *arguments.split(), "--json").stdout)
    assert (plan.fields, plan.estimate) == (answer["tiling"]["fields"], answer["estimate"])
    assert pickle.loads(pickle.dumps(plan)) == plan


def test_matmul():
    plan = belay.tile_matmul(512, 768, 3072, dtype=ml_dtypes.bfloat16, trans_b=True, cores=7, pin={"baseM": 64})
    assert plan.fields["baseM"] == 64 and plan.block_dim <= 7
    assert_as_the_command_says(plan, "matmul -m 512 -n 768 -k 3072 --dtype bf16 --trans-b --cores 7 --set baseM=64")


def test_convolution():
    plan = belay.tile_conv3d_backprop_input((64, 32, 3, 3, 3), input=(1, 32, 8, 32, 32), padding=(0, 1, 1), stride=2)
    assert_as_the_command_says(
        plan, "conv3d-backprop-input --weight 64,32,3,3,3 --input 1,32,8,32,32 --padding 0,1,1 --stride 2"
    )


def test_forward_convolution():
    pin = {"kL0": 48, "kAL1": 288, "pBufferFlag": 27}
    plan = belay.tile_conv3d((64, 32, 3, 3, 3), input=(1, 32, 8, 32, 32), share=(32, 2, 300), pin=pin)
    assert pin.items() <= plan.fields.items()
    assert_as_the_command_says(
        plan,
        "conv3d --weight 64,32,3,3,3 --input 1,32,8,32,32 --share 32,2,300 --set kL0=48 --set kAL1=288 "
        "--set pBufferFlag=27",
    )


def test_filter_gradient():
    plan = belay.tile_conv3d_backprop_filter((64, 32, 3, 3, 3), input=(2, 32, 8, 32, 32), padding=1)
    assert (plan.fields["singleCoreN"], plan.fields["singleCoreK"]) == (27 * 32, 32 * 32)
    assert_as_the_command_says(plan, "conv3d-backprop-filter --weight 64,32,3,3,3 --input 2,32,8,32,32 --padding 1")


def test_bad_usage_and_a_refusal_differ():
    with pytest.raises(belay.InputError, match="m is 0"):
        belay.tile_matmul(0, 1, 1)
    with pytest.raises(belay.InputError, match="pin: 'baseQ'"):
        belay.tile_matmul(1, 1, 1, pin={"baseQ": 1})
    with pytest.raises(belay.FindingError, match="tiling-refused"):
        belay.tile_matmul(4096, 4096, 4096, pin={"baseM": 1024, "baseN": 1024})
