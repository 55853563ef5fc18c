// Calls that production operators make, and the samples do not.
#include <algorithm>
#include <cmath>

#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;

constexpr const char* k310P = "Ascend310P3";

template <typename T>
T* pointer_to(const LocalTensor<T>& tensor) {
  return reinterpret_cast<T*>(tensor.GetPhyAddr());
}

// Sorts 64 scores, with their places as labels, and stores `field` of the result.
template <typename T>
Rules sort_through_proposals(Device& device, const std::vector<T>& scores, int field, std::vector<float>& result) {
  const auto output = device.fresh<T>(64);
  const Rules rules = device.run([&] {
    Ub ub;
    const auto proposals = ub.fresh<T>(64 * 8);
    const auto merged = ub.fresh<T>(64 * 8);
    const auto values = ub.fresh<T>(64);
    ProposalConcat(proposals, ub.with(scores), 4, 4);
    ProposalConcat(proposals, ub.with(counting<T>(64)), 4, 5);
    RpSort16(proposals, proposals, 4);
    const uint16_t lengths[] = {16, 16, 16, 16};
    MrgSort4(merged, MrgSortSrcList<T>(proposals, proposals[128], proposals[256], proposals[384]),
             {lengths, false, 15, 1});
    ProposalExtract(values, merged, 4, field);
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, values, 64);
  });
  result = floats_of(output);
  return rules;
}

template <typename T>
void expect_stable_sort() {
  const std::vector<T> scores = small_integers<T>(64, 5);
  std::vector<float> places = counting<float>(64);
  std::ranges::stable_sort(places, std::greater(),
                           [&](float place) { return static_cast<float>(scores[static_cast<size_t>(place)]); });
  std::vector<float> labels;
  Device device(k310P);
  EXPECT_EQ(sort_through_proposals(device, scores, 5, labels), Rules{});
  EXPECT_EQ(labels, places);
}

TEST(Proposals, SortByScoreAndKeepEqualsInOrder) {
  expect_stable_sort<half>();
  expect_stable_sort<float>();
}

TEST(Proposals, AFieldThatWasNeverSetStaysUndefinedAndOtherChipsHaveNone) {
  std::vector<float> ignored;
  Device device(k310P);
  EXPECT_EQ(sort_through_proposals(device, counting<half>(64), 0, ignored), Rules{"uninitialized-use"});
  Device other;
  EXPECT_EQ(sort_through_proposals(other, counting<half>(64), 4, ignored), Rules{"unsupported-api"});
}

TEST(Proposals, AMergeStopsWhereAListEnds) {
  on_core(
      [](Ub& ub) {
        const auto proposals = ub.filled<float>(16 * 8);
        const auto merged = ub.filled<float>(16 * 8);
        const auto scores = ub.with<float>({9, 5, 8, 7, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
        ProposalConcat(proposals, scores, 1, 4);
        const uint16_t lengths[] = {2, 3, 0, 0};
        MrgSort4(merged, MrgSortSrcList<float>(proposals, proposals[16], proposals, proposals), {lengths, true, 3, 1});
        ProposalExtract(scores, merged, 1, 4);
        EXPECT_THAT(floats_of(scores, 5), ElementsAre(9, 8, 7, 5, 0));
      },
      k310P);
}

TEST(DataCopyPad, IsAnErrorOnThe310P) {
  for (const auto& [soc, rules] : {std::pair(k310P, Rules{"unsupported-api"}), std::pair("Ascend310B1", Rules{})}) {
    Device device(soc);
    const auto x = device.global(counting<float>(3));
    EXPECT_EQ(device.run([&] { DataCopyPad(Ub().fresh<float>(8), x, DataCopyExtParams{1, 12, 0, 0, 0}, {}); }), rules);
  }
}

TEST(ReleaseEventId, MayFollowTheEndOfThePipeThatGaveItButNotTwice) {
  const auto release = [](int times) {
    return Device().run([&] {
      TPipe pipe;
      const TEventID id = pipe.AllocEventID<HardEvent::V_MTE2>();
      pipe.Destroy();
      pipe.Init();
      for (int i = 0; i < times; ++i) pipe.ReleaseEventID<HardEvent::V_MTE2>(id);
    });
  };
  EXPECT_EQ(release(1), Rules{});
  EXPECT_EQ(release(2), Rules{"event-limit"});
}

TEST(Intrinsics, LoadComputeUnderTheMaskAndStore) {
  Device device;
  const auto x = device.global(counting<float>(16));
  const auto y = device.fresh<float>(3);
  const auto kernel = [&](bool waits) {
    Ub ub;
    float* a = pointer_to(ub.fresh<float>(16));
    float* b = pointer_to(ub.fresh<float>(16));
    copy_gm_to_ubuf(a, x.GetPhyAddr(), 0, 1, 2, 0, 0);
    if (waits) pipe_barrier(PIPE_ALL);
    set_vector_mask(0, 0xFF);
    vector_dup(b, 100, 1, 1, 1, 8, 8);
    vsub(b, b, a + 8, 1, 1, 1, 1, 8, 8, 8);
    set_vector_mask(0, 2);
    vmuls(b, b, -2, 1, 1, 1, 8, 8);
    set_vector_mask(UINT64_MAX, UINT64_MAX);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm_align_b32(y.GetPhyAddr(0), b, 0, 1, 12, 0, 0, 0, 0);
  };
  EXPECT_EQ(device.run([&] { kernel(true); }), Rules{});
  EXPECT_THAT(floats_of(y), ElementsAre(92, -182, 90));
  EXPECT_EQ(device.run([&] { kernel(false); }), Rules{"pipe-race"});
}

TEST(Intrinsics, DataCopyPadTakesRawPointers) {
  Device device;
  const auto x = device.global(counting<float>(3, 1));
  const auto y = device.fresh<float>(4);
  EXPECT_EQ(device.run([&] {
    Ub ub;
    float* local = pointer_to(ub.fresh<float>(8));
    DataCopyPadGm2UBImpl(local, x.GetPhyAddr(), {1, 12, 0, 0, 0}, {true, 1, 0, 9});
    PipeBarrier<PIPE_ALL>();
    DataCopyPadUB2GMImpl(y.GetPhyAddr(0), local, {1, 16, 0, 0, 0});
  }),
            Rules{});
  EXPECT_THAT(floats_of(y), ElementsAre(9, 1, 2, 3));
}

TEST(Intrinsics, AddressRegistersTransposeAsVtransposeDoes) {
  on_core([](Ub& ub) {
    const auto src = ub.with(counting<uint16_t>(256));
    const auto by_lists = ub.fresh<uint16_t>(256);
    const auto whole = ub.fresh<uint16_t>(256);
    for (const ub_addr8_t reg : {VA0, VA1, VA2, VA3}) {
      uint64_t blocks[8];
      for (uint32_t i = 0; i < 8; ++i) blocks[i] = (reg < VA2 ? by_lists : src).GetPhyAddr((reg % 2 * 8 + i) * 16);
      set_va_reg_sb(reg, blocks);
    }
    scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0);
    vtranspose(pointer_to(whole), pointer_to(src));
    EXPECT_THAT(values_of(whole, 3), ElementsAre(0, 16, 32));
    EXPECT_EQ(values_of(by_lists), values_of(whole));
  });
}

TEST(CallsThroughPointers, TakeCannsOwnSignatures) {
  using Floats = const LocalTensor<float>&;
  on_core([](Ub& ub) {
    void (*const repeated)(Floats, Floats, Floats, uint64_t, uint8_t, const BinaryRepeatParams&) = Sub;
    void (*const scaled)(Floats, Floats, const float&, const int32_t&) = Muls<float>;
    void (*const counted)(Floats, Floats, const int32_t&) = Abs;
    void (*const high_level)(Floats, Floats, uint32_t) = Floor<float, false>;
    const auto x = ub.with(counting<float>(8));
    repeated(x, x, ub.filled<float>(8, 5), 4, 1, {});
    scaled(x, x, 0.5F, 3);
    counted(x, x, 2);
    const auto y = ub.filled<float>(8, 9);
    high_level(y, x, 5);
    EXPECT_THAT(floats_of(y, 6), ElementsAre(2, 2, -2, -2, 4, 9));
  });
}

}  // namespace
}  // namespace belay::test
