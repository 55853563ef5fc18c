// Random streams of calls, many of them faulty, give the same bits and findings with the fast path on and off.
#include <set>

#include "check/twins.h"

namespace belay::test {
namespace {

class RandomStream {
 public:
  static constexpr uint32_t kBufferBytes = 2048;
  static constexpr uint32_t kBuffers = 5;

  RandomStream(unsigned seed, Ub& ub, const AscendC::GlobalTensor<uint8_t>& x, const AscendC::GlobalTensor<uint8_t>& y)
      : random_(seed), x_(x), y_(y) {
    ub.fresh<uint8_t>(kBufferBytes);
    ub.pipe.InitBuffer(queue_, 1, kBufferBytes);
    buffers_.push_back(queue_.AllocTensor<uint8_t>());
    while (buffers_.size() < kBuffers) buffers_.push_back(ub.fresh<uint8_t>(kBufferBytes));
  }

  void run(int steps) {
    for (const auto& buffer : buffers_) AscendC::DataCopy(buffer, x_[32 * below(8)], pick({2048, 2048, 2048, 1024}));
    order_all();
    for (int step = 1; step <= steps; ++step) {
      where_ = {"stream", step};
      one_in(8) ? call<int32_t>() : one_in(2) ? call<half>() : call<float>();
      if (!one_in(3)) synchronise();
    }
    order_all();
    for (uint32_t i = 0; i < kBuffers; ++i)
      AscendC::DataCopy(y_[(i + 1) * kBufferBytes], buffers_[i], kBufferBytes, {"end", static_cast<int>(i)});
  }

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }
  bool one_in(uint32_t count) { return below(count) == 0; }
  uint32_t pick(std::initializer_list<uint32_t> choices) { return choices.begin()[below(choices.size())]; }

  template <typename T>
  AscendC::LocalTensor<T> tensor() {
    const uint32_t offset_bytes = one_in(40) ? pick({4, 16, 1920}) : pick({0, 0, 0, 32, 256, 256, 512, 1024});
    return buffers_[below(kBuffers)][offset_bytes].ReinterpretCast<T>();
  }

  void synchronise() {
    using AscendC::HardEvent;
    switch (below(12)) {
      case 0: return order<HardEvent::MTE2_V>(where_);
      case 1: return order<HardEvent::V_MTE3>(where_);
      case 2: return order<HardEvent::V_MTE2>(where_);
      case 3: return order<HardEvent::MTE3_V>(where_);
      case 4: return order<HardEvent::V_S>(where_);
      case 5:
      case 6: return order_all();
      case 7:
        if (!is_held_) buffers_[0] = queue_.AllocTensor<uint8_t>(where_);
        if (is_held_) queue_.FreeTensor(buffers_[0], where_);
        is_held_ = !is_held_;
        return;
      default: return AscendC::PipeBarrier<PIPE_V>(where_);
    }
  }

  template <typename T>
  void call() {
    using namespace AscendC;
    constexpr uint32_t kLanes = 256 / sizeof(T);
    const LocalTensor<T> dst = tensor<T>();
    const LocalTensor<T> a = one_in(4) ? dst : tensor<T>();
    const LocalTensor<T> b = tensor<T>();
    const auto scalar = static_cast<T>(pick({0, 1, 3}));
    const uint32_t count = pick({0, 1, 7, 8, 64, 64, 100, 128, 200, 256});
    const uint64_t bits[] = {random_() | 1, random_()};
    const kernel::Mask mask = one_in(4) ? kernel::Mask(bits) : kernel::Mask(pick({kLanes, kLanes, 8, 20}));
    const uint32_t repeats = pick({1, 1, 2, 3});
    const auto block = [&] { return static_cast<uint8_t>(pick({1, 1, 1, 1, 0, 2})); };
    const auto repeat = [&] { return static_cast<uint8_t>(pick({8, 8, 8, 0, 1, 12})); };
    const BinaryRepeatParams binary{block(), block(), block(), repeat(), repeat(), repeat()};
    const UnaryRepeatParams unary{block(), block(), repeat(), repeat()};
    const DataCopyExtParams rows{pick({1, 3, 8}), pick({4, 12, 20, 32, 44, 100}), pick({0, 0, 4}), pick({0, 0, 1}), 0};
    const GlobalTensor<T> x = x_[32 * below(8)].ReinterpretCast<T>();
    const GlobalTensor<T> y = y_[32 * below(8)].ReinterpretCast<T>();

    switch (below(std::is_integral_v<T> ? 14 : 26)) {
      case 0: return Add(dst, a, b, count, where_);
      case 1: return Mul(dst, a, b, mask, repeats, binary, where_);
      case 2: return Sub(dst, a, b, mask, repeats, binary, where_);
      case 3: return Muls(dst, a, scalar, count, where_);
      case 4: return Maxs(dst, a, scalar, mask, repeats, unary, where_);
      case 5: return Duplicate(dst, scalar, count, where_);
      case 6: return Duplicate(dst, scalar, mask, repeats, unary.dstBlkStride, unary.dstRepStride, where_);
      case 7: return Brcb(dst, a, repeats, {unary.dstBlkStride, unary.dstRepStride}, where_);
      case 8: return DataCopy(dst, x, count, where_);
      case 9: return DataCopy(y, a, count, where_);
      case 10: return DataCopyPad(dst, x, rows, {one_in(2), 0, static_cast<uint8_t>(repeats - 1), scalar}, where_);
      case 11: return DataCopyPad(y, a, rows, where_);
      case 12: return dst.SetValue(count, a.GetValue(repeats, where_), where_);
      case 13:
        SetMaskCount();
        SetVectorMask<T, MaskMode::COUNTER>(count);
        Min<T, false>(dst, a, b, MASK_PLACEHOLDER, 1, binary, where_);
        SetMaskNorm();
        return ResetMask();
      case 14: return Exp(dst, a, count, where_);
      case 15: return Abs(dst, a, mask, repeats, unary, where_);
      case 16: return Div(dst, a, b, count, where_);
      case 17: return Axpy(dst, a, scalar, count, where_);
      case 18: return Cast(tensor<int32_t>(), a, RoundMode::CAST_FLOOR, count, where_);
      case 19: {
        using Other = std::conditional_t<std::is_same_v<T, half>, float, half>;
        return Cast(tensor<Other>(), a, RoundMode::CAST_NONE, pick({64, 20}), repeats, unary, where_);
      }
      case 20: return Compare(tensor<uint8_t>(), a, b, CMPMODE::LT, kLanes * repeats, where_);
      case 21: return Select(dst, tensor<uint8_t>(), a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, count, where_);
      case 22: return ReduceSum(dst, a, b, count, where_);
      case 23: return ReduceMax(dst, a, b, count, true, where_);
      case 24: return WholeReduceSum(dst, a, mask, repeats, 1, unary.srcBlkStride, unary.srcRepStride, {}, where_);
      default: return BlockReduceMax(dst, a, repeats, mask, 1, unary.srcBlkStride, unary.srcRepStride, where_);
    }
  }

  std::mt19937_64 random_;
  AscendC::GlobalTensor<uint8_t> x_;
  AscendC::GlobalTensor<uint8_t> y_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue_;
  bool is_held_ = true;
  std::vector<AscendC::LocalTensor<uint8_t>> buffers_;
  SourceLocation where_;
};

TEST(FastPath, ChangesNoBitAndNoFinding) {
  std::set<std::string> seen;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const auto outcome = [&](bool fast_path) {
      Device device;
      device.launch.fast_path = fast_path;
      device.launch.auto_sync = seed % 2 == 0;
      device.launch.checks = seed % 5 == 0   ? check::Level::kStrict
                             : seed % 7 == 0 ? check::Level::kOff
                                             : check::Level::kOn;
      const auto x = device.global(small_integers<uint8_t>(2 * RandomStream::kBufferBytes, seed, 70));
      const auto y = device.output<uint8_t>((RandomStream::kBuffers + 1) * RandomStream::kBufferBytes);
      const Rules rules = device.run([&] {
        Ub ub;
        RandomStream(seed, ub, x, y).run(60);
      });
      seen.insert(rules.begin(), rules.end());
      EXPECT_GT(device.instructions, 60U) << "the stream ends early: " << to_string(device.findings.back());
      const std::span<const uint8_t> bits = device.launch.buffers[1].buffer->host();
      return std::tuple(device.findings, device.instructions, std::vector(bits.begin(), bits.end()));
    };
    ASSERT_EQ(outcome(true), outcome(false)) << "seed " << seed;
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({"pipe-race", "pipe-race?", "vector-overlap", "ub-out-of-bounds",
                                           "ub-misaligned", "uninitialized-use", "queue-misuse?"}));
}

using ManyRows = Twins;

TEST_F(ManyRows, OfCoresMayInterleaveButNotOverlap) {
  constexpr uint16_t kRows = 40;
  device.launch.block_dim = 3;
  const auto y = device.fresh<float>(kRows * 3 * 5 + 1);
  expect_twins({"gm-core-race"}, [&](Ub& ub, bool is_faulty) {
    const auto core = static_cast<uint32_t>(AscendC::GetBlockIdx());
    const auto rows = ub.fresh<float>(kRows * 8);
    AscendC::Duplicate(rows, static_cast<float>(core), kRows * 8);
    order_all();
    const uint32_t row_bytes = is_faulty && core == 1 ? 24 : 20;
    AscendC::DataCopyPad(y[5 * core], rows, AscendC::DataCopyExtParams{kRows, row_bytes, 0, 60 - row_bytes, 0});
    if (core == 0) store_exactly(y[kRows * 3 * 5], rows, 1);
  });
  const std::span<const uint8_t> bytes = device.launch.buffers[0].buffer->host();
  for (size_t i = 0; i < kRows * 3 * 5; ++i) ASSERT_EQ(load_value(DataType::kFloat32, bytes.data(), i), i / 5 % 3) << i;
}

TEST_F(ManyRows, ShowOneThatIsUndefinedInPart) {
  constexpr uint16_t kRows = 40;
  const auto x = device.global(counting<float>(kRows * 3));
  const auto y = device.fresh<float>(kRows * 3);
  expect_twins({"uninitialized-use"}, [&](Ub& ub, bool is_faulty) {
    const auto rows = ub.fresh<float>(kRows * 8);
    const AscendC::DataCopyExtParams all{kRows, 12, 0, 0, 0};
    AscendC::DataCopyPad(rows, x, all, {false, 0, 1, 0});
    order_all();
    if (is_faulty) AscendC::DataCopyPad(rows[8 * 29], x, AscendC::DataCopyExtParams{1, 8, 0, 0, 0}, {false, 0, 1, 0});
    order_all();
    AscendC::DataCopyPad(y, rows, all);
  });
}

}  // namespace
}  // namespace belay::test
