// What the pages of the cube's basic API forbid, each beside the nearest thing that they allow.
#include "steps.h"
#include "support/faults.h"

namespace belay::test {
namespace {

constexpr const char* kA2 = "Ascend910B1";
constexpr const char* k310P = "Ascend310P3";
constexpr const char* k310B = "Ascend310B1";
constexpr const char* k950 = "Ascend950PR_9599";

template <typename T = half>
LocalTensor<T> l1() {
  return whole<T>(TPosition::A1);
}
template <typename T = half>
LocalTensor<T> l0a() {
  return whole<T>(TPosition::A2);
}
template <typename T = half>
LocalTensor<T> l0b() {
  return whole<T>(TPosition::B2);
}
LocalTensor<float> sums() { return whole<float>(TPosition::CO1); }

// What a kernel is given. Every cube memory that it can read is defined.
struct Given {
  bool bad;
  GlobalTensor<float> gm;
  template <typename T>
  GlobalTensor<T> as() const {
    return gm.ReinterpretCast<T>();
  }
};

void multiply(uint8_t unit_flag, bool from_zero = true) {
  Mmad(sums(), l0a(), l0b(), MmadParams(32, 32, 16, unit_flag, false, from_zero));
  PipeBarrier<PIPE_ALL>();
}

Rules run_on(Device& device, bool bad, void (*kernel)(const Given&)) {
  const Given given{bad, device.global(std::vector<float>(16384), isa::Role::kAllocation)};
  const auto steps = [&] {
    DataCopy(l1(), given.as<half>(), 16384);
    PipeBarrier<PIPE_ALL>();
    LoadData(l0a(), l1(), LoadData2DParams(0, 16, 1, 0, 0, false, 0));
    LoadData(l0b(), l1(), LoadData2DParams(0, 16, 1, 0, 0, false, 0));
    PipeBarrier<PIPE_ALL>();
    multiply(0);
    kernel(given);
  };
  return device.launch.soc->core().separate_vector_cores ? on_cube(device, {steps}) : device.run(steps);
}

void twins(const char* rule, const char* message, const char* right_soc, const char* faulty_soc,
           void (*kernel)(const Given&)) {
  expect_fault(rule, message, right_soc, faulty_soc,
               [&](Device& device, bool bad) { return run_on(device, bad, kernel); });
}

#define KERNEL(...) []([[maybe_unused]] const Given& g) { __VA_ARGS__; }
#define ON(soc, rule, message, ...) twins(rule, message, soc, soc, KERNEL(__VA_ARGS__))
#define ONLY_ON(soc, other, rule, message, ...) twins(rule, message, soc, other, KERNEL(__VA_ARGS__))

// The first 16 x 16 of an image of 32 pixels with 32 channels.
LoadData3DParamsV2<half> piece() {
  SetLoadDataRepeat({0, 1, 0, 1});
  LoadData3DParamsV2<half> params;
  params.l1H = 1;
  params.l1W = params.channelSize = 32;
  params.kExtension = params.mExtension = 16;
  return params;
}

FixpipeParamsV220 as_nd() { return {32, 32, 32, 32, false}; }
FixpipeParamsV220 as_nz() { return {32, 32, 32, 64, false}; }
void drain(const Given& g, const FixpipeParamsV220& params) {
  Fixpipe(g.gm, sums(), params);
  PipeBarrier<PIPE_ALL>();
}
void drain_nz(const GlobalTensor<float>& gm, const FixpipeParamsV220& params) {
  Fixpipe<float, float, CFG_NZ>(gm, sums(), params);
}
void drain_flagged(const Given& g, uint8_t unit_flag, uint16_t columns = 32) {
  drain(g, {columns, 32, 32, 32, false, NoQuant, 0, 1, 0, 0, unit_flag});
}

constexpr IsResetLoad3dConfig kKeepsImage{false, true};
constexpr IsResetLoad3dConfig kKeepsPadding{true, false};

// clang-format off
TEST(CubeLimits, Mmad) {
  ON(kA2, "ub-misaligned", "1024", Mmad(sums()[g.bad ? 16 : 256], l0a(), l0b(), MmadParams(16, 16, 16, 0, false, true)));
  ON(kA2, "queue-misuse?", "start of L0C", Mmad(g.bad ? LocalTensor<float>() : sums(), l0a(), l0b(), MmadParams(16, 16, 16, 0, false, true)));
  ON(kA2, "queue-misuse?", "start of L0C", Fixpipe(g.gm, g.bad ? LocalTensor<float>() : sums(), as_nd()));
  ON(kA2, "param-range", "0, 2 or 3", multiply(g.bad ? 1 : 2));
  ONLY_ON(kA2, k310P, "beyond-cann?", "unitFlag", multiply(2));
  ONLY_ON(kA2, k310P, "unsupported-api", "fmOffset", Mmad(sums(), l0a(), l0b(), MmadParams(16, 16, 16, false, 1, false, false, false)));
  ONLY_ON(k310P, kA2, "unsupported-dtype", "gives float32", Mmad(whole<half>(TPosition::CO1), l0a(), l0b(), MmadParams(16, 16, 16, 0, false, true)));
  ONLY_ON(k310P, k310B, "beyond-cann?", "uint8", Mmad(whole<int32_t>(TPosition::CO1), l0a<uint8_t>(), l0b<int8_t>(), MmadParams(16, 16, 32, 0, false, true)));
  ONLY_ON(kA2, k950, "unsupported-api", "sparse", LoadDataWithSparse(l0b<int8_t>(), l1<int8_t>(), l1<uint8_t>(), LoadData2DParams(0, 1, 0, 0, 0, false, 0)));
  ON(k310P, "unsupported-api", "bias table", Mmad(sums(), l0a(), l0b(), MmadParams(16, 16, 16, 0, g.bad, false)));
  ON(kA2, "param-range", "the bias", Mmad(sums(), l0a(), l0b(), g.bad ? l1<float>() : sums(), MmadParams(16, 16, 16, 0, false, false)));
  ONLY_ON(kA2, k310B, "beyond-cann?", "kDirectionAlign",
          MmadParams params(16, 16, 8, 0, false, true); params.kDirectionAlign = true; Mmad(sums(), l0a<float>(), l0b<float>(), params));
  ONLY_ON(k950, kA2, "beyond-cann?", "disableGemv", MmadParams params(1, 16, 16, 0, false, true); params.disableGemv = true; Mmad(sums(), l0a(), l0b(), params));
}

TEST(CubeLimits, UnitFlagsThatWaitForEver) {
  ON(kA2, "flag-unpaired", "no Mmad with a unitFlag of 3", multiply(2); multiply(g.bad ? 2 : 3, false); drain_flagged(g, 3));
  ON(kA2, "flag-unpaired", "has emptied", multiply(g.bad ? 3 : 2); multiply(3, false); drain_flagged(g, 3));
  ON(kA2, "flag-unpaired", "has filled", multiply(3); drain_flagged(g, g.bad ? 3 : 2); drain_flagged(g, 3));
  ON(kA2, "flag-unpaired?", "has emptied", multiply(3); drain_flagged(g, 3, 16); SetFixPipeConfig(sums(), !g.bad); multiply(2));
  ON(kA2, "flag-unpaired?", "stay set", multiply(3); drain_flagged(g, g.bad ? 0 : 3));
}

TEST(CubeLimits, Loads) {
  static constexpr LoadData2DParams kOne(0, 1, 0, 0, 0, false, 0);
  ONLY_ON(kA2, k310P, "unsupported-dtype", "float32", LoadData(l0a<float>(), l1<float>(), kOne));
  ONLY_ON(kA2, k310P, "beyond-cann?", "bfloat16", LoadData(l0a<bfloat16_t>(), l1<bfloat16_t>(), kOne));
  ON(kA2, "unsupported-dtype", "from GM", g.bad ? LoadData(l0a<int4b_t>(), g.as<int4b_t>(), kOne) : LoadData(l0a<int4b_t>(), l1<int4b_t>(), kOne));
  ON(kA2, "unsupported-dtype", "int8", g.bad ? Fill(l1<int8_t>(), {1, 1, 0, 0}) : Fill(l1<int16_t>(), {1, 1, 0, 0}));
  ON(kA2, "param-range?", "ifTranspose", LoadData(l1(), g.as<half>(), LoadData2DParams(0, 1, 0, 7, 0, g.bad, 0)));
  ON(kA2, "beyond-cann?", "addrMode", LoadData(l0a(), l1(), LoadData2DParams(1, 2, 1, 0, 0, false, g.bad)));
  ONLY_ON(kA2, k950, "beyond-cann?", "dstGap", LoadData(l0a(), l1(), LoadData2DParams(0, 2, 1, 0, 1, false, 0)));
  ON(kA2, "param-range?", "dstGap", LoadDataWithSparse(l0b<int8_t>(), l1<int8_t>(), l1<uint8_t>(), LoadData2DParams(0, 1, 0, 0, g.bad, false, 0)));
  ONLY_ON(kA2, k310P, "unsupported-api", "LoadDataWithTranspose", LoadDataWithTranspose(l0b(), l1(), LoadData2dTransposeParams(0, 1, 1, 0, 0)));
  ONLY_ON(k950, kA2, "unsupported-api", "ParamsV2", LoadDataWithTranspose(l0b(), l1(), LoadData2dTransposeParamsV2(0, 1, 1, 0, 0, 0)));
  ON(kA2, "param-range", "two fractals", LoadDataWithTranspose(l0b<int8_t>(), l1<int8_t>(), LoadData2dTransposeParams(0, 3, 1, 0, g.bad ? 1 : 2)));
}

TEST(CubeLimits, Unfolding) {
  ON(kA2, "param-range", "l1H", auto params = piece(); params.channelSize = 16; params.l1H = g.bad ? 32768 : 32767; LoadData(l0a(), l1(), params));
  ON(kA2, "param-range?", "mExtension", auto params = piece(); params.mExtension = g.bad ? 10 : 20; LoadData(l0a(), l1(), params));
  ON(kA2, "param-range?", "kExtension", auto params = piece(); params.kExtension = g.bad ? 10 : 20; LoadData(l0a(), l1(), params));
  ON(kA2, "param-range", "SetFmatrix", const auto params = piece();
     SetFmatrix(1, 32, params.padList, g.bad ? FmatrixMode::FMATRIX_RIGHT : FmatrixMode::FMATRIX_LEFT); LoadData<half, kKeepsImage>(l0a(), l1(), params));
  ON(kA2, "param-range?", "SetLoadDataPaddingValue", auto params = piece(); params.padList[0] = g.bad; LoadData<half, kKeepsPadding>(l0a(), l1(), params));
  ON(kA2, "param-range", "at least 1024", SetLoadDataBoundary(g.bad ? 992 : 1024); LoadData(l0a(), l1(), piece()); SetLoadDataBoundary(0));
  ON(kA2, "param-range", "outside the boundary", SetLoadDataBoundary(4096); LoadData(l0a(), l1()[g.bad ? 2048 : 1024], piece()); SetLoadDataBoundary(0));
  ONLY_ON(kA2, k950, "unsupported-api", "SetLoadDataBoundary", SetLoadDataBoundary(4096); LoadData(l0a(), l1(), piece()); SetLoadDataBoundary(0));
  ONLY_ON(kA2, k310P, "unsupported-api", "SetLoadDataRepeat", const auto params = piece(); SetLoadDataRepeat({1, 2}); LoadData(l0a(), l1(), params));
  ONLY_ON(k950, kA2, "unsupported-api", "LoadDataWithStride", LoadDataWithStride(l0a(), l1(), piece()));
  ON(k950, "param-range", "dstStride", const auto params = piece(); SetLoadDataRepeat({0, 1, 0, !g.bad}); LoadDataWithStride(l0a(), l1(), params));
  ON(k950, "param-range?", "dstStride", const auto params = piece(); SetLoadDataRepeat({0, 1, 0, !g.bad}); LoadData(l0a(), l1(), params));
}

TEST(CubeLimits, Copies) {
  ON(kA2, "param-range", "writes some bytes twice", DataCopy(l1(), g.as<half>(), Nd2NzParams(1, 20, 32, 0, 32, g.bad ? 16 : 32, 1, 0)));
  ON(kA2, "param-range", "writes some bytes twice", DataCopy(l1(), g.as<half>(), Nd2NzParams(1, 20, 32, 0, 32, 1, g.bad ? 1 : 2, 0)));
  ON(kA2, "param-range", "dstNzMatrixStride of 0", DataCopy(l1(), g.as<half>(), Nd2NzParams(2, 16, 16, 256, 16, 16, 1, g.bad ? 0 : 256)));
  ON(kA2, "param-range?", "dstNzC0Stride", DataCopy(l1(), g.as<half>(), Nd2NzParams(1, 16, 16, 0, 16, !g.bad, 1, 0)));
  ON(kA2, "param-range?", "srcDValue", DataCopy(l1(), g.as<half>(), Nd2NzParams(1, 16, 16, 0, !g.bad, 16, 1, 0)));
  ON(kA2, "param-range?", "at most 16384", DataCopy(l1<int8_t>(), g.as<int8_t>(), Nd2NzParams(2, 1, 32, 32, 32, 1, 1, g.bad ? 16416 : 16384)));
  ONLY_ON(kA2, k310P, "unsupported-dtype", "int8", DataCopy(l1<int8_t>(), g.as<int8_t>(), Nd2NzParams(1, 16, 32, 0, 32, 16, 1, 0)));
  ONLY_ON(k950, kA2, "unsupported-api", "Dn2NzParams", DataCopy(l1(), g.as<half>(), Dn2NzParams(1, 16, 16, 0, 16, 16, 1, 0)));
  ON(k310P, "ub-capacity?", "8192 bytes", TPipe pipe; TBuf<> all; pipe.InitBuffer(all, 248 * 1024 + (g.bad ? 32 : 0));
     DataCopy(l1(), g.as<half>(), Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0)));
  ONLY_ON(kA2, k950, "unsupported-api", "from L1 to GM", DataCopy(g.as<half>(), l1(), 16));
  ONLY_ON(k950, kA2, "beyond-cann?", "DataCopyPad", DataCopyPad(l1(), g.as<half>(), DataCopyExtParams{1, 32, 0, 0, 0}, DataCopyPadExtParams<half>{}));
  ON(k950, "param-range", "blockLen", DataCopy(whole<float>(TPosition::C2), l1<float>(), DataCopyParams(1, g.bad ? 1 : 2, 0, 0)));
  ON(kA2, "unsupported-dtype", "Fixpipe buffer", g.bad ? DataCopy(LocalTensor<float>(TPosition::C2PIPE2GM, 0, 32), l1<float>(), 32)
                                                       : DataCopy(LocalTensor<uint64_t>(TPosition::C2PIPE2GM, 0, 16), l1<uint64_t>(), 16));
}

TEST(CubeLimits, ACopyFromUbHasOneMatrix) {
  expect_fault("param-range", "ndNum", kA2, kA2, [](Device& device, bool bad) {
    return device.run([&] {
      Ub ub;
      DataCopy(whole<half>(TPosition::TSCM), ub.filled<half>(512), Nd2NzParams(bad ? 2 : 1, 16, 16, 256, 16, 16, 1, 256));
    });
  });
}

TEST(CubeLimits, AVectorCoresWriteToItsCubeCoresL1IsRefusedWhereThereIsNoPath) {
  expect_fault("unsupported-api", "no direct path", kA2, kA2, [](Device& device, bool bad) {
    device.launch.type = isa::KernelType::kMix1To1;
    return device.run([&] {
      Ub ub;
      const LocalTensor<half> values = ub.filled<half>(256);
      DataCopy(bad ? l1() : ub.filled<half>(256), values, 256);
    });
  });
}

TEST(CubeLimits, Drains) {
  ON(kA2, "param-range", "multiple of 16", auto params = as_nz(); params.nSize = g.bad ? 20 : 16; drain_nz(g.gm, params));
  ON(kA2, "param-range", "multiple of 8", auto params = as_nz(); params.isChannelSplit = true; params.nSize = g.bad ? 20 : 24; drain_nz(g.gm, params));
  ON(kA2, "param-range", "unitFlag", auto params = as_nz(); params.isChannelSplit = g.bad; params.unitFlag = 3; multiply(3); drain_nz(g.gm, params));
  ON(kA2, "param-range?", "split of channels", auto params = as_nd(); params.isChannelSplit = g.bad; drain(g, params));
  ON(kA2, "param-range", "multiple of 32", drain_nz(g.gm[g.bad ? 4 : 8], as_nz()));
  ON(kA2, "param-range", "writes some bytes twice", auto params = as_nz(); params.dstStride -= g.bad; drain_nz(g.gm, params));
  ON(kA2, "param-range", "writes some bytes twice", auto params = as_nd(); params.nSize = 20; params.dstStride = 20 - g.bad; drain(g, params));
  ON(kA2, "param-range?", "dstStride", auto params = as_nd(); params.mSize = 1; params.dstStride = !g.bad; drain(g, params));
  ON(kA2, "param-range", "srcNdStride", drain(g, {16, 16, 16, 16, false, NoQuant, 0, 2, static_cast<uint16_t>(g.bad ? 513 : 1), 256}));
  ONLY_ON(k950, kA2, "unsupported-api", "COLUMN_MAJOR", Fixpipe<float, float, CFG_COLUMN_MAJOR>(g.gm, sums(), as_nd()));
  ONLY_ON(k950, kA2, "unsupported-api", "NoQuant", Fixpipe<float, float, CFG_NZ>(l1<float>(), sums(), as_nz()));
  ON(k950, "param-range", "for a result in L1", Fixpipe(l1<float>(), sums(), FixpipeParamsArch3510<>(g.bad ? 20 : 24, 32, 32, 32)));
  ON(k950, "param-range", "srcNzC0Stride", FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> params(32, 32, 32, 32);
     params.params.srcNzC0Stride = !g.bad; Fixpipe<float, float, CFG_COLUMN_MAJOR>(g.gm, sums(), params));
  ON(kA2, "param-range", "SetFixpipeNz2ndFlag", if (!g.bad) SetFixpipeNz2ndFlag(1, 0, 1);
     DataCopy(g.gm, sums(), DataCopyCO12DstParams(32, 32, 32, 32, NoQuant, 0, false, true)));
  ON(kA2, "param-range", "SetFixpipePreQuantFlag", if (!g.bad) SetFixpipePreQuantFlag(0x3F800000);
     DataCopy(g.as<int8_t>(), sums(), DataCopyCO12DstParams(32, 32, 32, 32, QF322B8_PRE, 0, false, false)));
  // The number 2, where the bits of 2.0F were meant.
  ON(kA2, "param-range?", "subnormal", Fixpipe(g.as<int8_t>(), sums(), FixpipeParamsV220(32, 32, 32, 32, false, QF322B8_PRE, g.bad ? 2 : 0x40000000)));
  ON(kA2, "param-range", "the Fixpipe buffer", SetFixPipeConfig(LocalTensor<uint64_t>(g.bad ? TPosition::C1 : TPosition::C2PIPE2GM, 0, 32)));
}
// clang-format on

#undef ONLY_ON
#undef ON
#undef KERNEL

TEST(CubeLimits, The310PAddsProductsOfHalvesInHalves) {
  Problem<half, half> problem(32, 32, 48, k310P);
  std::vector<half> results;
  const Rules rules = problem.device.run([&] {
    const auto in_ub = whole<half>(TPosition::CO2);
    for (const std::function<void()>& step : std::initializer_list<std::function<void()>>{
             [&] { problem.load_l1(); }, [&] { problem.load_a(); }, [&] { problem.load_b(); },
             [&] { problem.multiply(); }, [&] { problem.multiply(false); },
             [&] { DataCopy(in_ub, problem.sums(), DataCopyParams(2, 2, 0, 0), {BlockMode::BLOCK_MODE_MATRIX}); }}) {
      step();
      PipeBarrier<PIPE_ALL>();
    }
    for (int i = 0; i < 32 * 32; ++i) results.push_back(in_ub.GetValue(i % 32 / 16 * 512 + i / 32 * 16 + i % 16));
  });
  ASSERT_EQ(rules, Rules{}) << problem.device.findings[0].message;
  for (int i = 0; i < 32 * 32; ++i) {
    float sum = 0;
    for (int k = 0; k < 48; ++k)
      sum +=
          static_cast<float>(problem.a_values[i / 32 * 48 + k]) * static_cast<float>(problem.b_values[i % 32 * 48 + k]);
    ASSERT_EQ(static_cast<float>(results[i]), 2 * sum) << i;
  }
}

}  // namespace
}  // namespace belay::test
