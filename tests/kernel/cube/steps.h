// The steps of a product through the cube's basic API.
#pragma once

#include "support/device.h"

namespace belay::test {

using namespace AscendC;

constexpr uint16_t fractals(int length, int unit = 16) { return static_cast<uint16_t>((length + unit - 1) / unit); }

template <typename T>
LocalTensor<T> whole(TPosition position, uint32_t address = 0) {
  return {position, address, static_cast<uint32_t>((position == TPosition::C2 ? 1024 : 32768) / sizeof(T))};
}

// Runs `steps` on one cube core, with a full barrier after each.
inline Rules on_cube(Device& device, std::initializer_list<std::function<void()>> steps) {
  device.launch.type = isa::KernelType::kCubeOnly;
  device.cube_kernel = [&] {
    for (const auto& step : steps) {
      step();
      PipeBarrier<PIPE_ALL>();
    }
  };
  return device.run(device.cube_kernel);
}

template <typename T>
void to_l1(uint32_t address, const GlobalTensor<T>& matrix, int rows, int columns, int row_unit = 16) {
  DataCopy(whole<T>(TPosition::A1, address), matrix,
           Nd2NzParams(1, rows, columns, 0, columns, fractals(rows, row_unit) * row_unit, 1, 0));
}

// A [m, k] and B [n, k], which need no transposition.
template <typename T, typename Sum>
struct Problem {
  static constexpr int kC0 = 32 / sizeof(T);
  static constexpr uint32_t kBAddress = 32768;

  Problem(int rows, int columns, int depth, const char* soc = "Ascend910B1")
      : m(rows), n(columns), k(depth), device(soc) {}

  std::vector<Sum> expected() const {
    std::vector<Sum> sums(m * n);
    for (int i = 0; i < m * n * k; ++i)
      sums[i / k] +=
          static_cast<Sum>(a_values[i / k / n * k + i % k]) * static_cast<Sum>(b_values[i / k % n * k + i % k]);
    return sums;
  }

  void load_l1() const {
    to_l1(0, a, m, k);
    to_l1(kBAddress, b, n, k);
  }
  void load_a() const {
    for (int i = 0; i < fractals(m); ++i)
      LoadData(whole<T>(TPosition::A2)[i * fractals(k, kC0) * 16 * kC0], whole<T>(TPosition::A1),
               LoadData2DParams(i, fractals(k, kC0), fractals(m), 0, 0, false, 0));
  }
  void load_b() const {
    LoadData(whole<T>(TPosition::B2), whole<T>(TPosition::B1, kBAddress),
             LoadData2DParams(0, fractals(n) * fractals(k, kC0), 1, 0, 0, false, 0));
  }
  void multiply(bool from_zero = true, bool from_bias = false) const {
    Mmad(sums(), whole<T>(TPosition::A2), whole<T>(TPosition::B2), MmadParams(m, n, k, 0, from_bias, from_zero));
  }
  LocalTensor<Sum> sums() const { return whole<Sum>(TPosition::CO1); }
  FixpipeParamsV220 by_rows() const { return FixpipeParamsV220(n, m, fractals(m) * 16, n, false); }

  Rules run(const std::function<void()>& drain) {
    return on_cube(device, {[&] { load_l1(); }, [&] { load_a(); }, [&] { load_b(); }, [&] { multiply(); }, drain});
  }

  int m, n, k;
  Device device;
  std::vector<T> a_values = small_integers<T>(m * k, 1, 3);
  std::vector<T> b_values = small_integers<T>(n * k, 2, 3);
  GlobalTensor<T> a = device.global(a_values);
  GlobalTensor<T> b = device.global(b_values);
};

}  // namespace belay::test
