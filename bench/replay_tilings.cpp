// Runs the vendor's recorded tilings through our kernels, with every check on, and compares with a direct sum.
#include <cstdlib>

#include "support/replay.h"

int main(int argc, char** argv) try {
  using namespace belay::test;
  if (argc != 3) {
    fmt::print(stderr, "usage: replay_tilings REFERENCE-DIRECTORY MOST-PRODUCTS\n");
    return 2;
  }
  const belay::fs::path directory = argv[1];
  const double most_products = std::strtod(argv[2], nullptr);
  bool is_right = true;
  const auto report = [&](const char* what, const Replayed& replayed) {
    for (const std::string& fault : replayed.faults) fmt::print("{}\n", fault);
    fmt::print("{}: {} right, {} wrong, {} too large, {} without a legal tiling or a kernel\n", what, replayed.right,
               replayed.faults.size(), replayed.too_large, replayed.not_applicable);
    is_right = is_right && replayed.faults.empty() && replayed.right > 0;
  };
  report("matmul", replay_matmuls(read_table(directory / "matmul.csv"), most_products));
  report("convolution", replay_convolutions(read_table(directory / "conv3d_bp_input.csv"), most_products));
  return is_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
