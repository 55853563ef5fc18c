// The race checker's log against one stamp for each byte, and races that lie far apart.
#include "check/access_log.h"

#include <set>

#include "check/twins.h"

namespace belay::test {
namespace {

using check::AccessLog;
using check::Stamp;

constexpr uint64_t kLoggedBytes = 1 << 14;

isa::Operand random_footprint(std::mt19937_64& random) {
  const auto pick = [&](std::initializer_list<uint64_t> choices) { return choices.begin()[random() % choices.size()]; };
  isa::Operand operand{.lane_bits = static_cast<uint8_t>(pick({8, 16, 32}))};
  operand.block_lanes_log2 = pick({0, 3, 4, isa::Operand::kOneBlock});
  operand.block_stride_bytes = pick({0, 4, 32, 32, 64, 96});
  operand.repeat_stride_bytes = pick({0, 32, 100, 256, 256, 512});
  const uint64_t repeats = 1 + random() % 8;
  switch (random() % 4) {
    case 0: operand.lanes = isa::Lanes::masked(repeats, random() | 1, 0); break;
    case 1: operand.lanes = isa::Lanes::count(1 + random() % 500, 64); break;
    case 2: operand.lanes = isa::Lanes::rows(repeats, pick({1, 8, 20, 64})); break;
    default: operand = {.lanes = isa::Lanes::rows(1, pick({4, 256, 2048, 5000}))};
  }
  operand.address = random() % (kLoggedBytes - operand.reach_bytes()) & ~pick({0, 31, 2047});
  return operand;
}

std::vector<uint64_t> bytes_of_each_lane(const isa::Operand& operand) {
  std::vector<uint64_t> bytes;
  for (uint64_t repeat = 0; repeat < operand.lanes.repeats; ++repeat) {
    for (uint64_t lane = 0; lane < operand.lanes.span(repeat); ++lane) {
      for (uint64_t byte = 0; operand.lanes.is_active(lane) && 8 * byte < operand.lane_bits; ++byte)
        bytes.push_back(operand.address + operand.offset_bits(repeat, lane) / 8 + byte);
    }
  }
  return bytes;
}

TEST(AccessLog, AnswersByTheLatestAccessOfEachByte) {
  std::mt19937_64 random(1);
  AccessLog log(kLoggedBytes);
  AccessLog by_bytes(kLoggedBytes);
  std::vector<Stamp> model(kLoggedBytes);
  int found_count = 0;
  for (uint32_t step = 0; step < 1500; ++step) {
    const Stamp stamp{10 + step / 3, static_cast<uint32_t>(random() % 3)};
    const isa::Operand added = random_footprint(random);
    log.add(added, stamp);
    for (const uint64_t byte : bytes_of_each_lane(added)) by_bytes.add({byte, byte + 1}, model[byte] = stamp);

    const isa::Operand asked = random_footprint(random);
    const check::Tick ended = stamp.tick - random() % 4;
    const std::vector<uint64_t> bytes = bytes_of_each_lane(asked);
    check::Tick latest = 0;
    for (const uint64_t byte : bytes) latest = std::max(latest, model[byte].tick);
    const auto found = log.find(asked, ended);
    ASSERT_EQ(found.has_value(), latest > ended) << step;
    if (!found) continue;
    ++found_count;
    ASSERT_EQ(found->stamp.tick, latest) << step;
    const std::set<uint64_t> asked_bytes(bytes.begin(), bytes.end());
    for (uint64_t byte = found->bytes.begin; byte < found->bytes.end; ++byte)
      ASSERT_TRUE(model[byte] == found->stamp && asked_bytes.contains(byte)) << step;
    ASSERT_EQ(by_bytes.find(asked, ended)->bytes, found->bytes) << step;
  }
  EXPECT_GT(found_count, 200);
}

using FarRaces = Twins;

TEST_F(FarRaces, AreFoundAfterAnyNumberOfOtherFootprints) {
  const auto y = device.output<float>(8);
  expect_twins({"pipe-race"}, [&](Ub& ub, bool is_faulty) {
    const auto first = ub.fresh<float>(8);
    const auto others = ub.fresh<float>(8192);
    AscendC::Duplicate(first, 1.0F, 8);
    if (!is_faulty) order<AscendC::HardEvent::V_MTE3>();
    for (int i = 0; i < 20000; ++i) AscendC::Duplicate(others[i % 1000 * 8], 2.0F, 1 + i / 1000);
    AscendC::DataCopy(y, first, 8);
  });
}

TEST_F(FarRaces, NameABufferThatWasMadeLongBefore) {
  const auto y = device.output<float>(8);
  expect({"pipe-race"}, [&](Ub& ub) {
    const auto first = ub.fresh<float>(8);
    AscendC::TBufPool<AscendC::TPosition::VECCALC> pool;
    ub.pipe.InitBufPool(pool, 32000);
    for (int blocks = 1; blocks <= 1000; ++blocks) {
      AscendC::TBuf<> buffer;
      pool.InitBuffer(buffer, 32 * blocks);
      pool.Reset();
    }
    AscendC::Duplicate(first, 1.0F, 8);
    AscendC::DataCopy(y, first, 8);
  });
  EXPECT_THAT(device.findings.at(0).notes.back().message, testing::EndsWith("is made here"));
}

}  // namespace
}  // namespace belay::test
