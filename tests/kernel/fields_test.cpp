// Values that the fields of the parameter structs cut, and the ways in which kernels use those fields.
#include "check/twins.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

class Fields : public Twins {
 protected:
  GlobalTensor<half> x = device.global(counting<half>(2048));
};

constexpr DataCopyParams kConstant{2, 3, 4, 5};
static_assert(kConstant.blockCount * kConstant.blockLen == 6 && kConstant.srcStride == 4);
static_assert([] {
  UnaryRepeatParams params;
  params.dstRepStride = 4;
  params.dstRepStride *= params.srcRepStride++;
  return params.dstRepStride + params.srcRepStride;
}() == 41);
static_assert(Nz2NdParams{.ndNum = 2, .dstNdStride = 7}.dstNdStride == 7);
static_assert(std::is_trivially_copyable_v<DataCopyParams> && std::is_trivially_copyable_v<BinaryRepeatParams>);

TEST_F(Fields, ACutIsReportedAtItsAssignment) {
  int line = 0;
  expect_twins({"param-range"}, [&](Ub& ub, bool faulty) {
    UnaryRepeatParams strides;
    line = __LINE__, strides.srcRepStride = faulty ? 256 : 16;
    const UnaryRepeatParams copy = strides;
    Muls(ub.filled<float>(128), ub.filled<float>(192), 2.0F, uint64_t{64}, 2, copy);
  });
  EXPECT_EQ(device.findings[0].line, line);
  EXPECT_EQ(device.findings[0].message, "srcRepStride of Muls is 256, outside 0 to 255; the chip would use 0");
  EXPECT_EQ(device.findings[0].notes.at(0).line, line + 2);
}

TEST_F(Fields, EachKindOfStructReportsItsCuts) {
  const auto cuts = [&](const char* said_of_field, const std::function<void(Ub&, int64_t)>& kernel) {
    expect_twins({"param-range"}, [&](Ub& ub, bool faulty) { kernel(ub, faulty ? int64_t{1} << 32 : 0); });
    EXPECT_THAT(said(), HasSubstr(said_of_field));
  };
  const auto halves = [](Ub& ub) { return ub.filled<half>(1024); };
  cuts("src1BlkStride of Add", [&](Ub& ub, int64_t excess) {
    Add(halves(ub), halves(ub), halves(ub), uint64_t{128}, 1, {1, 1, 1 + excess, 8, 8, 8});
  });
  cuts("src0RepStride of Compare", [&](Ub& ub, int64_t excess) {
    Compare(ub.filled<uint8_t>(32), halves(ub), halves(ub), CMPMODE::LT, uint64_t{128}, 2, {1, 1, 1, 8, 8 + excess, 8});
  });
  cuts("srcRepeatSize of Copy", [&](Ub& ub, int64_t excess) {
    Copy(halves(ub), halves(ub), uint64_t{128}, 2, {1, 1, 8, 8 + excess});
  });
  cuts("dstRepStride of Brcb", [&](Ub& ub, int64_t excess) { Brcb(halves(ub), halves(ub), 2, {1, 8 + excess}); });
  cuts("srcDValue of DataCopy",
       [&](Ub& ub, int64_t excess) { DataCopy(halves(ub), x, Nd2NzParams(1, 2, 16, 0, 64 + excess, 2, 1, 1)); });
  cuts("srcStride of DataCopyPad", [&](Ub& ub, int64_t excess) {
    DataCopyPad(halves(ub), x, DataCopyExtParams{2, 32, 32 + excess, 0, 0}, {false, 0, 0, 0});
  });
  cuts("rightPadding of DataCopyPad", [&](Ub& ub, int64_t excess) {
    DataCopyPad(halves(ub), x, DataCopyExtParams{1, 30, 0, 0, 0}, {true, 0, 1 + excess, 0});
  });
  cuts("blockLen of DataCopy", [&](Ub& ub, int64_t excess) {
    DataCopyParams params;
    params.blockLen = 1 + excess;
    DataCopy(halves(ub), x, params);
  });
  cuts("dstRepeatStride of Duplicate",
       [&](Ub& ub, int64_t excess) { Duplicate(halves(ub), half(1), uint64_t{128}, 2, 1, 8 + excess); });
  cuts("rightPad of Pad", [&](Ub& ub, int64_t excess) {
    AscendC::tiling::PadTiling shape;
    shape.srcHeight = 1, shape.srcOriWidth = 15, shape.srcWidth = 16;
    PadParams params{0, 1 + excess, 0};
    Pad(halves(ub), halves(ub), params, shape);
  });
  cuts("repeatTime of SetLoadDataRepeat", [&](Ub&, int64_t excess) { SetLoadDataRepeat({0, 1 + excess}); });
}

TEST_F(Fields, ACutThatNoCallDependsOnIsHarmless) {
  expect({}, [&](Ub& ub) {
    const auto tensor = ub.filled<half>(128);
    DataCopyParams params{1, 8, -8, 70000};
    DataCopy(tensor, x, params);
    order_all();
    Abs(tensor, tensor, uint64_t{128}, 1, {1, 1, 256, 256});
    order_all();
    params.blockLen = 70000;
    params.blockLen = 1;
    params.blockCount = 2;
    params.dstGap = 0;
    uint16_t& gap = params.srcStride;
    gap = 1;
    DataCopy(tensor, x, params);
  });
}

TEST_F(Fields, CompoundAssignmentsKeepOrUndoACut) {
  expect_twins({"param-range"}, [&](Ub& ub, bool faulty) {
    DataCopyParams params;
    params.blockLen = 65536 + 64;
    faulty ? params.blockLen /= 32 : params.blockLen -= 65536;
    EXPECT_EQ(params.blockLen, faulty ? 2 : 64);
    DataCopy(ub.filled<half>(1024), x, params);
  });
  EXPECT_THAT(said(), HasSubstr("blockLen of DataCopy is 2050"));
}

TEST_F(Fields, ManyHarmlessCutsDoNotHideALaterOne) {
  expect({"param-range"}, [&](Ub& ub) {
    DataCopyParams params{2, 1, 0, 0};
    for (int i = 0; i <= 1000; ++i) params.srcStride = 65536 + 1000 - i;
    DataCopy(ub.filled<half>(1024), x, params);
  });
}

TEST_F(Fields, ACutInAConstantIsReportedAtTheCall) {
  static constexpr UnaryRepeatParams kStrides(1, 1, 8, 256 + 8);
  expect({"param-range"}, [](Ub& ub) { Abs(ub.filled<half>(256), ub.filled<half>(256), uint64_t{128}, 2, kStrides); });
  EXPECT_THAT(said(), HasSubstr("given a value that it cannot hold; the chip would use 8"));
}

TEST_F(Fields, ServeAsTheirIntegers) {
  expect({}, [&](Ub& ub) {
    DataCopyExtParams params{2, 64, 0, 0, 0};
    const bool is_tail = GetBlockIdx() != 0;
    params.srcStride = is_tail ? 1 : params.blockLen;
    params.dstStride = params.blockCount;
    auto count = params.blockCount;
    count <<= 1;
    const auto grow = [](uint32_t& bytes) { bytes += 32; };
    grow(params.blockLen);
    std::swap(params.srcStride, params.dstStride);
    switch (params.blockCount) {
      case 2: break;
      default: ADD_FAILURE();
    }
    const auto tensor = ub.with(counting<int32_t>(8));
    AscendC::printf("%d %u %x %d", count, params.blockLen, params.dstStride, tensor[params.srcStride].GetValue(0));
    EXPECT_EQ(std::max<uint32_t>(params.blockCount, 1) + static_cast<int64_t>(params.blockLen) / 32, 5);
  });
  EXPECT_EQ(device.printed, "4 96 40 2");
}

}  // namespace
}  // namespace belay::test
