// Conflicts among the banks of UB and of L1.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "arch/soc.h"
#include "isa/instruction.h"

namespace belay::timing {

// For an average repeat.
struct BankConflicts {
  double turns = 1;         // that reads, or writes, of one bank group take
  double stall_cycles = 0;  // for a read and a write of one bank
};

// None but on A2 and A3: the 950's vector unit works through registers, and the others' geometry is not documented.
BankConflicts ub_conflicts(const isa::Instruction& instruction, arch::Arch arch);

// One bit for each bank of the 950's L1 that the instruction uses; 0 on other chips.
uint8_t l1_banks(const isa::Instruction& instruction, const arch::Core& core);

// A load into a bank of L1 and a read of that bank slow each other down while they overlap.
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
