// Measures the tilers of Conv3D and Conv3DBackpropFilter on seeded random problems: whether every tiling is legal, and
// the modelled time against that of an exhaustive search.
#include <fmt/format.h>

#include <chrono>

#include "ratios.h"
#include "support/random_convolutions.h"

namespace {

using namespace belay;

constexpr int kValidated = 100'000;
constexpr int kCompared = 1000;

// False if a tiling is illegal.
bool measure(const char* name, auto problem_from) {
  const tiling::Chip chip = *tiling::find_chip("Ascend910B1");
  test::RandomConvolutions random(1);
  test::Ratios to_exhaustive;
  std::vector<double> call_us;
  int refused = 0;
  int illegal = 0;
  for (int index = 0; index < kValidated; ++index) {
    auto problem = problem_from(random);
    const auto start = std::chrono::steady_clock::now();
    const auto quick = plan(problem, chip);
    call_us.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    refused += quick ? 0 : 1;
    if (!quick) continue;
    illegal += validate(*fields_of(quick->tiling, problem, chip), chip).empty() ? 0 : 1;
    problem.exhaustive = true;
    if (index < kCompared) to_exhaustive.add(quick->estimate.total_us / plan(problem, chip)->estimate.total_us);
  }
  std::ranges::sort(call_us);
  fmt::print("{}: {} problems, {} too large for L1, {} illegal; a call takes {:.1f} us, and 1 in 1,000 over {:.0f}\n",
             name, kValidated, refused, illegal, call_us[kValidated / 2], call_us[kValidated - kValidated / 1000]);
  to_exhaustive.print("  ours / an exhaustive search's", 1.05);
  return illegal == 0;
}

}  // namespace

int main() try {
  const bool forward = measure("Conv3D", [](test::RandomConvolutions& random) {
    const tiling::Convolution convolution = random.next();
    return tiling::ConvForwardProblem{convolution, random.share_of(convolution)};
  });
  const bool filter = measure("Conv3DBackpropFilter", [](test::RandomConvolutions& random) {
    return tiling::ConvFilterProblem{random.next()};
  });
  return forward && filter ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
