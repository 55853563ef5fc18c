// A core's loads and stores of single values. Each becomes an instruction of pipe S, unless a window takes it.
//
// A place in the code that repeats an access gets a window, over the bytes where no reader would object. What the
// window has taken becomes one instruction, before anything else happens on the core.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "isa/stream.h"
#include "machine/window.h"

namespace belay::machine {

class Core;

struct ScalarAccess {
  uint64_t return_address = 0;
  uint64_t site = 0;     // 0 if it must get no window
  uint64_t buffer = 0;   // as for Window
  uint64_t address = 0;  // likewise
  isa::Operand element;
  bool stores = false;
  const char* api = "";
  SourceLocation where;
  uint64_t pointers_taken = 0;  // so far, for a raw access on the chip
};

class ScalarUnit {
 public:
  explicit ScalarUnit(Core& core) : core_(core) {}

  // Moves the element to or from `value`.
  void move(const ScalarAccess& access, void* value);
  // For an access that the kernel's own code is about to make. It ends the run if that would do harm.
  void let_pass(const ScalarAccess& access);
  // For memory that is none of the chip's, and that the readers need not hear of.
  void wave_through(uint64_t return_address, uint64_t site, uint64_t low, uint64_t span_bytes);

  // Shows the readers all that they have not seen, and closes the windows.
  void settle() {
    ++epoch_;
    if (open_ != 0 || store_) close_all();
  }

 private:
  // What is known of the place in the code that last used a window's index.
  struct Site {
    ScalarAccess access;     // the latest
    uint64_t step = 0;       // from the one before it
    uint64_t streak = 0;     // of equal steps
    uint64_t stride = 0;     // the step that last had a streak
    uint64_t epoch = 0;      // of `access`
    uint64_t misses = 0;     // in that epoch, since a window last paid its way
    uint64_t shown_to = 0;   // the window's `next`, as far as the readers know
    uint64_t run_count = 0;  // what its last window took
    isa::Operand foreseen;   // all that an ordered window may take
  };

  // A store to global memory that the kernel's code is making. The readers need its value, so they see it afterwards.
  struct Store {
    ScalarAccess access;
    uint8_t* bytes;
    std::vector<uint8_t> replaced;
  };

  struct Tables {
    Windows windows;
    std::array<Site, std::tuple_size_v<Windows>> sites;
  };

  Tables& tables();
  bool goes_through_window(const ScalarAccess& access);
  void check_crossing(const Site& site, const ScalarAccess& access);
  bool open(size_t index);
  bool open_in_any_order(size_t index, const isa::Operand& buffer);
  bool open_in_order(size_t index, const isa::Operand& buffer);
  void start(size_t index, const isa::Operand& hull, uint64_t stride, uint64_t order_mask);
  void commit(size_t index);
  void close(size_t index);
  void close_all();
  void finish_store();
  uint8_t* reach(const isa::Operand& bytes, bool stores);
  isa::Need need_of(const ScalarAccess& access, const isa::Operand& memory) const;
  void show(const ScalarAccess& access, const isa::Operand& memory, const void* value, uint8_t mode,
            uint64_t count = 1);

  Core& core_;
  std::unique_ptr<Tables> tables_;  // made when first needed
  uint64_t open_ = 0;               // a bit for each window that the readers will hear from
  uint64_t epoch_ = 1;              // passes with each other instruction or event
  std::optional<Store> store_;
};

}  // namespace belay::machine
