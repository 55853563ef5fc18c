// Runs a kernel twice: with its flag set it has one fault, and without it is the corrected twin.
#pragma once

#include <map>

#include "support/device.h"

namespace belay::test {

class Twins : public testing::Test {
 protected:
  Rules run(const std::function<void(Ub&)>& kernel) {
    return device.run([&] {
      Ub ub;
      kernel(ub);
    });
  }

  std::string said() const {
    std::string text;
    for (const Finding& finding : device.findings) text += to_string(finding) + "\n";
    return text;
  }

  void expect(const Rules& rules, const std::function<void(Ub&)>& kernel,
              SourceLocation where = SourceLocation::here()) {
    const testing::ScopedTrace trace(where.file, where.line, "");
    const auto outcome = [&](bool fast_path, unsigned jobs) {
      device.launch.fast_path = fast_path;
      device.launch.jobs = jobs;
      restore_buffers();
      EXPECT_THAT(run(kernel), testing::UnorderedElementsAreArray(rules)) << said();
      return device.findings;
    };
    const std::vector<Finding> slow = outcome(false, 1);
    const std::vector<uint8_t> slow_bits = bits();
    EXPECT_EQ(outcome(true, 1), slow) << "the fast path changes the findings";
    EXPECT_TRUE(bits() == slow_bits) << "the fast path changes the bits";
    EXPECT_EQ(outcome(true, 3), slow) << "the number of host threads changes the findings";
  }

  void expect_twins(const Rules& rules, const std::function<void(Ub&, bool)>& kernel,
                    SourceLocation where = SourceLocation::here()) {
    expect(
        {}, [&](Ub& ub) { kernel(ub, false); }, where);
    expect(
        rules, [&](Ub& ub) { kernel(ub, true); }, where);
  }

  Device device;

 private:
  // It leaves out the system's part of a workspace.
  static std::span<uint8_t> end_of(const machine::Binding& binding) {
    const std::span<uint8_t> all = binding.buffer->host();
    return all.last(std::min<size_t>(all.size(), 1 << 16));
  }

  std::vector<uint8_t> bits() const {
    std::vector<uint8_t> all;
    for (const machine::Binding& binding : device.launch.buffers)
      all.insert(all.end(), end_of(binding).begin(), end_of(binding).end());
    return all;
  }

  void restore_buffers() {
    for (const machine::Binding& binding : device.launch.buffers) {
      const std::span<uint8_t> bytes = end_of(binding);
      std::ranges::copy(initial_.try_emplace(binding.buffer, bytes.begin(), bytes.end()).first->second, bytes.begin());
    }
  }

  std::map<const machine::DeviceBuffer*, std::vector<uint8_t>> initial_;
};

template <AscendC::HardEvent event>
void order(BELAY_CALLER) {
  const AscendC::TEventID id = GetTPipePtr()->FetchEventID(event, where);
  AscendC::SetFlag<event>(id, where);
  AscendC::WaitFlag<event>(id, where);
}

inline void order_all() { AscendC::PipeBarrier<PIPE_ALL>(); }

template <typename T>
void store_exactly(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src, uint32_t count,
                   BELAY_CALLER) {
  AscendC::DataCopyPad(dst, src, AscendC::DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0},
                       where);
}

}  // namespace belay::test
