// The cube path against OpenBLAS's sgemm, on the same threads in one run. Arguments: the belay program, and examples/.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "base/text.h"
#include "kernel/launch.h"
#include "kernel_operator.h"

// From cblas.h, so that checking this file needs no OpenBLAS.
extern "C" void cblas_sgemm(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                            const float* a, int a_pitch, const float* b, int b_pitch, float beta, float* c,
                            int c_pitch);
extern "C" const char* openblas_get_corename();

namespace {

using namespace belay;

constexpr int kSide = 2048;
constexpr double kMatmulFlops = 2.0 * kSide * kSide * kSide;
constexpr int kRounds = 5;

double sgemm_seconds() {
  constexpr int kRowMajor = 101;
  constexpr int kNoTranspose = 111;
  static const std::vector<float> a(size_t{kSide} * kSide, 0.5F);
  static const std::vector<float> b = a;
  static std::vector<float> c = a;
  const auto start = std::chrono::steady_clock::now();
  cblas_sgemm(kRowMajor, kNoTranspose, kNoTranspose, kSide, kSide, kSide, 1, a.data(), kSide, b.data(), kSide, 0,
              c.data(), kSide);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  // Its idle threads spin for a while, and would slow down what is measured next.
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  return elapsed.count();
}

// As many products of the usual base block as make up one sgemm.
double mmad_seconds() {
  using namespace AscendC;
  const unsigned threads = std::thread::hardware_concurrency();
  const MmadParams params(128, 256, 64, 0, false, false);
  const double products = kMatmulFlops / (2.0 * params.m * params.n * params.k) / threads;
  const auto kernel = [&](machine::CoreKind) {
    const LocalTensor<half> a(TPosition::A2, 0, params.m * params.k);
    const LocalTensor<half> b(TPosition::B2, 0, params.n * params.k);
    const LocalTensor<float> c(TPosition::CO1, 0, params.m * params.n);
    for (int i = 0; i < products; ++i) Mmad(c, a, b, params);
  };
  return kernel::run({.soc = *arch::find_soc("ascend910b"),
                      .type = isa::KernelType::kCubeOnly,
                      .block_dim = threads,
                      .kernel = kernel,
                      .jobs = threads,
                      .checks = check::Level::kOff})
      ->seconds;
}

double kernel_seconds(const std::string& command) {
  std::string report(size_t{1} << 16, '\0');
  FILE* pipe = popen((command + " --json").c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start " + command);
  report.resize(std::fread(report.data(), 1, report.size(), pipe));
  const std::string key = "\"kernel_seconds\":";
  if (pclose(pipe) != 0) throw std::runtime_error(command + " failed:\n" + report);
  return std::stod(report.substr(report.find(key) + key.size()));
}

struct Case {
  const char* name;
  double flops;
  std::function<double()> seconds;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: cube_speed BELAY EXAMPLES");
  const auto run = [&](const char* example, const std::string& arguments) {
    const std::string command =
        fmt::format("{} run {}/{} {}", shell_quote(argv[1]), shell_quote(argv[2]), example, arguments);
    return [command] { return kernel_seconds(command); };
  };
  const std::string matmul =
      fmt::format("--input a=float16:{0},{0} --input b=float16:{0},{0} --input bias=float32:{0}", kSide);
  const std::string conv =
      "--input grad_output=float16:1,9,16,128,128,16 --input weight=float16:3,8,3,3,16,16,16 --output "
      "grad_input=float16:1,11,8,128,128,16 --attr pads=0,0,1,1,1,1";
  // Of the three taps along each side, two miss the padding at the edges.
  const double conv_flops = 2.0 * 9 * 3 * (3 * 128 - 2) * (3 * 128 - 2) * 128 * 256;
  const Case cases[] = {
      {"Mmad of 128 x 256 x 64, half", kMatmulFlops, mmad_seconds},
      {"examples/matmul, unchecked", kMatmulFlops, run("matmul", matmul + " --no-check")},
      {"examples/matmul, checked", kMatmulFlops, run("matmul", matmul)},
      {"the manual's convolution, unchecked", conv_flops, run("conv3d_backprop_input", conv + " --no-check")}};
  double sgemm_best = sgemm_seconds();
  std::vector<double> best(std::size(cases), 1e9);
  for (int round = 0; round < kRounds; ++round) {
    sgemm_best = std::min(sgemm_best, sgemm_seconds());
    for (size_t i = 0; i < best.size(); ++i) best[i] = std::min(best[i], cases[i].seconds());
  }
  const double sgemm_rate = kMatmulFlops / sgemm_best;
  fmt::print("{:38} {:6.1f} GFLOP/s ({} threads, {} kernels)\n", "sgemm of 2048 cubed", sgemm_rate / 1e9,
             std::thread::hardware_concurrency(), openblas_get_corename());
  for (size_t i = 0; i < best.size(); ++i) {
    const double rate = cases[i].flops / best[i];
    fmt::print("{:38} {:6.1f} GFLOP/s, {:.2f} of sgemm\n", cases[i].name, rate / 1e9, rate / sgemm_rate);
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
