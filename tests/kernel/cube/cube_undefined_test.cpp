// Undefined values on their way through the cube.
#include <deque>

#include "check/contents.h"
#include "check/loud_pattern.h"
#include "steps.h"

namespace belay::test {
namespace {

// Gives a problem's tensors as a program's memory, in which the checker remembers the undefined bytes.
class Holed {
 public:
  // Each byte of an input is `byte`, apart from a hole of one word in input `holed`. It is undefined, or `filling`.
  Holed(size_t holed, unsigned seed, std::optional<uint8_t> filling) : holed_(holed), seed_(seed), filling_(filling) {}

  template <typename T>
  GlobalTensor<T> input(Device& device, size_t count, uint8_t byte) {
    const bool has_hole = contents_.size() == holed_;
    const GlobalTensor<T> tensor = output<T>(device, count);
    const uint64_t hole = has_hole ? std::mt19937(seed_)() % (bytes_.size() / 4) * 4 : bytes_.size();
    for (uint64_t i = 0; i < bytes_.size(); ++i) {
      const bool is_in_hole = i >= hole && i < hole + 4;
      if (is_in_hole && !filling_) continue;
      bytes_[i] = is_in_hole ? *filling_ : byte;
      contents_.back().define({i, i + 1});
    }
    return tensor;
  }

  template <typename T>
  GlobalTensor<T> output(Device& device, size_t count) {
    const GlobalTensor<T> tensor = device.global(std::vector<T>(count), isa::Role::kAllocation);
    bytes_ = device.launch.buffers.back().buffer->host();
    check::fill_with_loud_pattern(bytes_);
    device.launch.buffers.back().contents = &contents_.emplace_back(bytes_);
    element_bytes_ = sizeof(T);
    return tensor;
  }

  // Of each element of the output: its bits, or nothing if it is undefined.
  std::vector<std::optional<uint32_t>> results() {
    std::vector<std::optional<uint32_t>> all(bytes_.size() / element_bytes_, 0);
    for (size_t i = 0; i < all.size(); ++i) std::memcpy(&*all[i], &bytes_[i * element_bytes_], element_bytes_);
    for (const auto& stretch : contents_.back().undefined_in({0, bytes_.size()})) {
      for (uint64_t i = stretch.offsets.begin; i < stretch.offsets.end; ++i) all[i / element_bytes_].reset();
    }
    return all;
  }

 private:
  size_t holed_;
  unsigned seed_;
  std::optional<uint8_t> filling_;
  std::deque<check::Contents> contents_;
  std::span<uint8_t> bytes_;  // of the latest tensor
  size_t element_bytes_ = 1;
};

// The undefined results must be exactly those that change with what lies in the hole.
void expect_spread_as_values(size_t inputs, uint8_t filling,
                             const std::function<std::vector<std::optional<uint32_t>>(Holed)>& run) {
  const auto whole = run({inputs + 1, 0, {}});
  for (size_t holed = 0; holed < inputs; ++holed) {
    size_t spoilt = 0;
    for (unsigned seed = 0; seed < 6; ++seed) {
      const auto changed = run({holed, seed, filling});
      const auto found = run({holed, seed, {}});
      for (size_t i = 0; i < whole.size(); ++i) {
        ASSERT_TRUE(whole[i].has_value()) << i;
        ASSERT_EQ(found[i].has_value(), changed[i] == whole[i]) << "input " << holed << ", seed " << seed << ", " << i;
        spoilt += found[i] ? 0 : 1;
      }
    }
    EXPECT_GT(spoilt, 0) << holed;
  }
}

// Two of these bytes are a half near 1, and one near 2.
constexpr uint8_t kOne = 0x3C;
constexpr uint8_t kTwo = 0x40;

TEST(CubeUndefined, SpoilsItsRowOrColumnThroughTransposesTailsAndTheBias) {
  expect_spread_as_values(3, kTwo, [](Holed memory) {
    Problem<half, float> problem(30, 40, 22);
    problem.a = memory.input<half>(problem.device, 30 * 22, kOne);
    const auto b = memory.input<half>(problem.device, 22 * 40, kOne);
    const auto bias = memory.input<half>(problem.device, 64, kOne);
    const auto c = memory.output<float>(problem.device, 30 * 40);
    const auto in_l1 = [] { return whole<half>(TPosition::C1, 65536); };
    const auto load = [&] {
      to_l1(0, problem.a, 30, 22);
      to_l1(problem.kBAddress, b, 22, 40);
      DataCopy(in_l1(), bias, 64);
    };
    const auto split = [&] {
      problem.load_a();
      for (int i = 0; i < 2; ++i)
        LoadData(whole<half>(TPosition::B2)[i * 768], whole<half>(TPosition::B1, problem.kBAddress),
                 LoadData2DParams(i, 3, 2, 0, 0, true, 0));
      DataCopy(whole<float>(TPosition::C2), in_l1(), DataCopyParams(1, 2, 0, 0));
    };
    EXPECT_EQ(
        on_cube(problem.device, {load, split, [&] { problem.multiply(false, true); }, [&] { problem.multiply(false); },
                                 [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
        Rules{});
    return memory.results();
  });
}

TEST(CubeUndefined, SpoilsTheWindowsThatCoverIt) {
  for (const bool is_right : {false, true}) {
    expect_spread_as_values(1, kTwo, [&](Holed memory) {
      // The image unfolds into 16 positions of 192 values.
      Problem<half, float> problem(16, is_right ? 192 : 16, is_right ? 16 : 192);
      const auto image = memory.input<half>(problem.device, 2 * 7 * 7 * 16, kOne);
      problem.a = problem.b = problem.device.global(std::vector<half>(16 * 192, 1));
      const auto c = memory.output<float>(problem.device, 16 * problem.n);
      const auto in_l1 = [] { return whole<half>(TPosition::A1, 65536); };
      const auto unfold = [&] {
        LoadData(whole<half>(is_right ? TPosition::B2 : TPosition::A2), in_l1(),
                 LoadData3DParamsV2<half>({1, 0, 1, 0}, 7, 7, 32, 192, 16, 0, 0, 1, 2, 3, 2, 2, 1, false, false, 7));
      };
      EXPECT_EQ(on_cube(problem.device,
                        {[&] { problem.load_l1(); }, [&] { DataCopy(in_l1(), image, 2 * 7 * 7 * 16); }, unfold,
                         [&] { is_right ? problem.load_a() : problem.load_b(); }, [&] { problem.multiply(); },
                         [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
                Rules{});
      return memory.results();
    });
  }
}

TEST(CubeUndefined, KeepsItsPlaceInAResultOfFractals) {
  expect_spread_as_values(2, 2, [](Holed memory) {
    Problem<int8_t, int32_t> problem(32, 48, 40);
    problem.a = memory.input<int8_t>(problem.device, 32 * 40, 1);
    problem.b = memory.input<int8_t>(problem.device, 48 * 40, 1);
    const auto c = memory.output<int32_t>(problem.device, 32 * 48);
    EXPECT_EQ(problem.run([&] {
      Fixpipe<int32_t, int32_t, CFG_NZ>(c, problem.sums(), FixpipeParamsV220(48, 32, 32, 64, false));
    }),
              Rules{});
    return memory.results();
  });
}

TEST(CubeUndefined, CountsInASparseProductOnlyWhereTheIndexPicksIt) {
  for (const bool is_picked : {false, true}) {
    // Only places 0 and 1 of A are defined.
    Problem<int8_t, int32_t> problem(16, 16, 4);
    const auto kept = problem.device.global(std::vector<int8_t>(512, 1));
    const auto index = problem.device.global(std::vector<uint8_t>(128, is_picked ? 0b01'00 : 0));
    const auto c = problem.device.fresh<int32_t>(256);
    const auto index_in_l1 = [] { return whole<uint8_t>(TPosition::B1, 65536); };
    const auto load = [&] {
      for (uint32_t i = 0; i < 32; ++i) whole<int8_t>(TPosition::A1).SetValue(i / 2 * 32 + i % 2, int8_t{1});
      to_l1(problem.kBAddress, kept, 16, 32);
      DataCopy(index_in_l1(), index, 128);
    };
    const auto split = [&] {
      problem.load_a();
      LoadDataWithSparse(whole<int8_t>(TPosition::B2), whole<int8_t>(TPosition::B1, problem.kBAddress), index_in_l1(),
                         LoadData2DParams(0, 1, 0, 0, 0, false, 0));
    };
    const auto multiply = [&] {
      MmadWithSparse(problem.sums(), whole<int8_t>(TPosition::A2), whole<int8_t>(TPosition::B2),
                     MmadParams(16, 16, 4, 0, false, true));
    };
    EXPECT_EQ(on_cube(problem.device, {load, split, multiply, [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
              is_picked ? Rules{"uninitialized-use"} : Rules{});
  }
}

// The second fractal of A along K is never loaded, and B has `facing` there.
template <typename T, typename Sum>
Rules multiply_unloaded_part(int facing, int k_fractals) {
  constexpr int kC0 = Problem<T, Sum>::kC0;
  Problem<T, Sum> problem(16, 16, 2 * kC0);
  std::vector<T> b(32 * kC0, T(1));
  for (int row = 0; row < 16; ++row) std::fill_n(&b[(2 * row + 1) * kC0], kC0, T(facing));
  problem.b = problem.device.global(b);
  const auto c = problem.device.template fresh<Sum>(256);
  const auto load = [&] {
    to_l1(0, problem.a, 16, kC0);
    to_l1(problem.kBAddress, problem.b, 16, 2 * kC0);
  };
  const auto multiply = [&] {
    problem.k = k_fractals * kC0;
    problem.multiply();
  };
  return on_cube(problem.device, {load, [&] { problem.load_a(); }, [&] { problem.load_b(); }, multiply,
                                  [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }});
}

TEST(CubeUndefined, AlongKIsAnErrorUnlessItMeetsZeros) {
  EXPECT_EQ((multiply_unloaded_part<half, float>(1, 1)), Rules{});
  EXPECT_EQ((multiply_unloaded_part<half, float>(1, 2)), Rules{"uninitialized-use"});
  EXPECT_EQ((multiply_unloaded_part<half, float>(0, 2)), Rules{"uninitialized-use?"});
  EXPECT_EQ((multiply_unloaded_part<int8_t, int32_t>(1, 2)), Rules{"uninitialized-use"});
  EXPECT_EQ((multiply_unloaded_part<int8_t, int32_t>(0, 2)), Rules{});
}

TEST(CubeUndefined, ThePaddingOfAResultsFractalsIsHarmlessButNotAFractalMore) {
  for (const int rows : {16, 32}) {
    Problem<half, float> problem(10, 10, 10);
    const auto c = problem.device.fresh<float>(rows * 16);
    EXPECT_EQ(problem.run([&] { Fixpipe(c, problem.sums(), FixpipeParamsV220(16, rows, rows, 16, false)); }),
              rows == 16 ? Rules{} : Rules{"uninitialized-use"});
  }
}

TEST(CubeUndefined, AScaleSpoilsItsColumn) {
  for (const uint32_t loaded : {16, 12}) {
    Problem<int8_t, int32_t> problem(16, 16, 32);
    const auto scales = problem.device.global(std::vector<uint64_t>(16, 0x3F800000));
    const auto c = problem.device.fresh<half>(256);
    const Rules rules = problem.run([&] {
      DataCopy(whole<uint64_t>(TPosition::C1, 65536), scales, loaded);
      PipeBarrier<PIPE_ALL>();
      Fixpipe(c, problem.sums(), whole<uint64_t>(TPosition::C1, 65536),
              FixpipeParamsV220(16, 16, 16, 16, false, VDEQF16));
    });
    ASSERT_EQ(rules, loaded == 16 ? Rules{} : Rules{"uninitialized-use"});
    if (loaded != 16) {
      EXPECT_THAT(problem.device.findings[0].message, testing::HasSubstr("bytes 24 to 32"));
    }
  }
}

TEST(CubeUndefined, TheRestOfARefilledBufferIsStale) {
  for (const int refilled : {0, 256, 512}) {
    Problem<half, float> problem(16, 16, 32);
    const auto c = problem.device.fresh<float>(256);
    const auto load = [&] {
      TPipe pipe;
      TQue<TPosition::A1, 1> queue;
      pipe.InitBuffer(queue, 1, 1024);
      for (const int count : {512, refilled}) {
        LocalTensor<half> tile = queue.AllocTensor<half>();
        if (count != 0) DataCopy(tile, problem.a, count);
        PipeBarrier<PIPE_ALL>();
        queue.FreeTensor(tile);
      }
      to_l1(problem.kBAddress, problem.b, 16, 32);
    };
    EXPECT_EQ(
        on_cube(problem.device, {load, [&] { problem.load_a(); }, [&] { problem.load_b(); },
                                 [&] { problem.multiply(); }, [&] { Fixpipe(c, problem.sums(), problem.by_rows()); }}),
        refilled == 256 ? Rules{"uninitialized-use"} : Rules{});
  }
}

}  // namespace
}  // namespace belay::test
