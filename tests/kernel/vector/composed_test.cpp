// Intrinsics, hand-made tensors, and the basic calls that are several instructions.
#include "lib/matmul_intf.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

template <typename T>
T* raw_pointer(const LocalTensor<T>& tensor) {
  return reinterpret_cast<T*>(tensor.GetPhyAddr());
}

TEST(Intrinsics, ConvertCompareSelectAndReduce) {
  on_core([](Ub& ub) {
    const auto x = ub.with(counting<float>(64, -32));
    const auto zeros = ub.filled<float>(64);
    const auto chosen = ub.fresh<float>(64);
    const auto whole = ub.fresh<int32_t>(64);
    const auto sums = ub.fresh<float>(8);
    set_vector_mask(0, ~uint64_t{0});
    vcmp_gt(raw_pointer(x), raw_pointer(zeros), 1, 1, 1, 1, 8, 8, 8);
    PipeBarrier<PIPE_V>();
    vsel(raw_pointer(chosen), raw_pointer(x), raw_pointer(zeros), 1, 1, 1, 1, 8, 8, 8);
    PipeBarrier<PIPE_V>();
    vconv_f322s32r(raw_pointer(whole), raw_pointer(chosen), 1, 1, 1, 8, 8);
    vcgadd(raw_pointer(sums), raw_pointer(chosen), 1, 1, 1, 8);
    ResetMask();
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < 64; ++i) EXPECT_EQ(whole.GetValue(i), std::max(i - 32, 0));
    EXPECT_THAT(values_of(sums), ElementsAre(0, 0, 0, 0, 28, 92, 156, 220));
  });
}

TEST(HandMadeTensor, ReachesTheBytesThatItsAddressNames) {
  on_core([](Ub& ub) {
    const auto values = ub.with(counting<float>(16));
    TBuffAddr address;
    address.logicPos = static_cast<uint8_t>(TPosition::VECCALC);
    address.bufferAddr = values.address_.bufferAddr + 32;
    address.dataLen = 32;
    LocalTensor<float> second;
    second.SetAddr(address);
    EXPECT_EQ(values_of(second), counting<float>(8, 8));
  });
}

TEST(HandMadeTensor, ATraitGivesItsPositionAndSize) {
  using Rows = Layout<AscendC::Shape<Std::Int<2>, Std::Int<8>>, Stride<Std::Int<16>, Std::Int<1>>>;
  const Rules rules = Device().run([] {
    const LocalTensor<TensorTrait<float, TPosition::VECIN, Rows>> tensor(64);
    EXPECT_EQ(tensor.GetSize(), 24U);
    EXPECT_EQ(tensor.GetPosition(), static_cast<int32_t>(TPosition::VECIN));
  });
  EXPECT_EQ(rules, Rules{});
}

TEST(CastDequant, ScalesShiftsAndSaturatesIntoOneHalfOfEachBlock) {
  on_core([](Ub& ub) {
    const auto source = ub.with(counting<int16_t>(32, -320, 20));
    const auto bytes = ub.filled<int8_t>(64, 9);
    SetDeqScale(0.5F, 3, true);
    CastDequant<int8_t, int16_t, false, true>(bytes, source, 32);
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < 32; ++i) {
      EXPECT_EQ(bytes.GetValue(i / 16 * 32 + i % 16), 9);
      EXPECT_EQ(bytes.GetValue(i / 16 * 32 + 16 + i % 16), std::clamp(10 * i - 160 + 3, -128, 127));
    }
  });
}

TEST(CastDequant, TakesFactorsForEachLane) {
  on_core([](Ub& ub) {
    const auto source = ub.filled<int16_t>(16, 2);
    const auto bytes = ub.filled<uint8_t>(32);
    const bool is_signed[16] = {};
    SetDeqScale(ub.fresh<uint64_t>(16), VdeqInfo(counting<float>(16).data(), counting<int16_t>(16).data(), is_signed));
    PipeBarrier<PIPE_ALL>();
    CastDequant<uint8_t, int16_t, true, false>(bytes, source, 16);
    PipeBarrier<PIPE_ALL>();
    EXPECT_EQ(values_of(bytes, 16), counting<uint8_t>(16, 0, 3));
  });
}

TEST(BilinearInterpolation, SumsWeightedBlocks) {
  on_core([](Ub& ub) {
    const auto source = ub.with(counting<half>(512));
    const auto offsets = ub.with(counting<uint32_t>(32, 0, 32));
    const auto weights = ub.with(counting<half>(16, 1));
    const auto result = ub.fresh<half>(256);
    BilinearInterpolation(result, source, offsets, weights, 128, 2, false, 1, 128, 2, ub.fresh<uint8_t>(2048));
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < 256; ++i) {
      const int row = i / 128;
      const int first = row * 256 + i % 128;
      EXPECT_NEAR(static_cast<float>(result.GetValue(i)), first * (2 * row + 1) + (first + 128) * (2 * row + 2), 2);
    }
  });
}

TEST(Spill, GivesBackWhatWasWritten) {
  Device device;
  const auto workspace = device.fresh<float>(32, isa::Role::kWorkspace);
  const Rules rules = device.run([&] {
    Ub ub;
    const auto back = ub.fresh<float>(16);
    ub.pipe.InitSpmBuffer(workspace, 128);
    ub.pipe.WriteSpmBuffer(ub.with(counting<float>(16)), 16, 64);
    ub.pipe.ReadSpmBuffer(back, 16, 64);
    EXPECT_EQ(values_of(back), counting<float>(16));
  });
  EXPECT_EQ(rules, Rules{});
}

TEST(CheckLocalMemoryIA, TrapsOnlyInsideTheWatchedBlocks) {
  for (const bool is_faulty : {true, false}) {
    const Rules rules = Device().run([&] {
      Ub ub;
      const auto tensor = ub.fresh<float>(64);
      CheckLocalMemoryIA({.startAddr = 1, .endAddr = 3, .isVectorWrite = true, .isEnable = true});
      Duplicate(tensor, 0.0F, is_faulty ? 24 : 16);
    });
    EXPECT_EQ(rules, is_faulty ? Rules{"kernel-assert"} : Rules{});
  }
}

TEST(CubeCall, IsNeverSkippedForLackOfACubeCore) {
  Device device;
  device.launch.type = isa::KernelType::kVectorOnly;
  const Rules rules = device.run([] {
    Mmad(LocalTensor<float>(TPosition::CO1, 0, 256), LocalTensor<half>(TPosition::A2, 0, 256),
         LocalTensor<half>(TPosition::B2, 0, 256), MmadParams(16, 16, 16, 0, false, true));
  });
  EXPECT_EQ(rules, Rules{"unsupported-api"});
}

using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Usual = Impl::Detail::MatmulPolicy<CFG_NORM, void, Half, Half, Half, Half>;

TEST(MatmulPolicy, MayReplaceOnlyTheModulesThatFillL1) {
  struct Loading : Usual {
    using CopyCubeInA [[maybe_unused]] = int;
  };
  struct Storing : Usual {
    using CopyCubeOut [[maybe_unused]] = int;
  };
  const auto kind_with = []<typename Policy>(Policy) {
    return kernel::matmul_kind<Half, Half, Half, Half, MatmulCallBackFunc<>, Policy>(CFG_NORM, kernel::Driver::kDirect,
                                                                                     false);
  };
  EXPECT_FALSE(kind_with(Usual()).loads_own_way);
  EXPECT_TRUE(kind_with(Loading()).loads_own_way);
  EXPECT_EQ(kind_with(Loading()).missing_feature, nullptr);
  EXPECT_THAT(kind_with(Storing()).missing_feature, testing::HasSubstr("MatmulPolicy"));
}

TEST(FixpipeBuffer, HasRoomForSevenKilobytes) {
  for (const uint32_t bytes : {7168, 7168 + 128}) {
    Device device;
    device.launch.type = isa::KernelType::kCubeOnly;
    device.cube_kernel = [&] {
      TPipe pipe;
      TBuf<TPosition::C2PIPE2GM> buffer;
      pipe.InitBuffer(buffer, bytes);
    };
    EXPECT_EQ(device.run(device.cube_kernel).empty(), bytes == 7168);
  }
}

}  // namespace
}  // namespace belay::test
