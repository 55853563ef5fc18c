// A load into a bank of L1 and a read of that bank slow each other down while they overlap.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace belay::timing {

class L1Traffic {
 public:
  // Each returns the cycles that it shares a bank with the other kind. They come in program order, not in that of time.
  double read(uint8_t banks, double begin, double end) {
    reads_.add({banks, begin, end});
    return std::exchange(owed_by_reads_, 0) + writes_.overlap({banks, begin, end});
  }

  double write(uint8_t banks, double begin, double end) {
    writes_.add({banks, begin, end});
    const double shared = reads_.overlap({banks, begin, end});
    owed_by_reads_ += shared;  // those reads have their times already, so the next one pays for them
    return shared;
  }

 private:
  struct Use {
    uint8_t banks = 0;
    double begin = 0;
    double end = 0;
  };

  class RecentUses {
   public:
    void add(const Use& use) { uses_[count_++ % uses_.size()] = use; }

    double overlap(const Use& use) const {
      double cycles = 0;
      for (size_t i = count_; i-- > count_ - std::min(count_, uses_.size());) {
        const Use& other = uses_[i % uses_.size()];
        if (other.end <= use.begin) break;
        if ((other.banks & use.banks) != 0)
          cycles += std::max(0.0, std::min(other.end, use.end) - std::max(other.begin, use.begin));
      }
      return cycles;
    }

   private:
    std::array<Use, 64> uses_{};
    size_t count_ = 0;
  };

  RecentUses reads_;
  RecentUses writes_;
  double owed_by_reads_ = 0;
};

}  // namespace belay::timing
