// The reader that holds one core's stream to the chip's rules.
#pragma once

#include <cstdint>
#include <vector>

#include "check/bounds.h"
#include "check/definedness.h"
#include "check/flags.h"
#include "check/function_order.h"
#include "check/global_access.h"
#include "check/marks.h"
#include "check/pipe_races.h"
#include "check/pipe_waits.h"
#include "isa/stream.h"

namespace belay::check {

class GlobalMemory;

class Checker final : public isa::Reader {
 public:
  struct Setting {
    const arch::Soc& soc;
    Level level;
    bool auto_sync;
    bool fast_path;
    bool has_hooks;
    size_t core;
    LocalValues values;
    GlobalMemory& global;
    Turnstile& turn;
    bool deterministic = false;
    bool is_server = false;  // of HCCL
    NotInlineFunction not_inline_function;
  };

  Checker(const Setting& setting, Reporter& reporter);

  // Stops the run at an instruction that cannot be executed.
  isa::Course read(const isa::Instruction& instruction) override;
  isa::Course read(isa::RegisterAccess& access) override;
  isa::Need need_of(const isa::Instruction& accesses) override;
  bool observe(const isa::Event& event) override;

  const UndefinedBits& undefined_bits() const { return definedness_.bits(); }

 private:
  // How one line of a vector function goes through UB.
  struct Walk {
    uint32_t function = 0;
    bool is_steady = false;  // its last two accesses were to one buffer
    Range bytes;
    uint64_t needed_end = 0;
    uint64_t step = 0;
    isa::Region buffer;
  };

  // A parcel that has landed, and of whose end no signal has told yet.
  struct Unconfirmed {
    size_t sender;
    isa::Pipe pipe;
    Tick senders_tick;
    Tick own_tick;
  };

  void on(const isa::event::BufferMade& buffer);
  void on(const isa::event::Overflows& buffer);
  void on(const isa::event::HandedOver& memory);
  void on(const isa::event::UsedAsScratch& memory);
  void on(const isa::event::LookedAt& look);
  void on(const isa::event::Allocated& tensor);
  void on(const isa::event::Freed& tensor) { freed_.push_back(tensor); }
  void on(const isa::event::Exposed& tensor);
  void on(const isa::event::BuffersReset& reset);
  void on(const isa::event::TailLost& tail);
  void on(const isa::event::WrittenBack& lines);
  void on(const isa::event::FlagTaken& flag) { flags_.check_not_set(flag); }
  void on(const isa::event::CallsInC& /*event*/) { races_.doubt_compiler(); }
  void on(const isa::event::Arrived& arrival);
  void on(const isa::event::Received& receipt);
  void on(const isa::event::Fenced& fence) { on(static_cast<const isa::event::Arrived&>(fence)); }
  void on(const isa::event::HeardOfFences& fences) { on(static_cast<const isa::event::Received&>(fences)); }
  void on(const isa::event::Posted& posting);
  void on(const isa::event::Delivered& delivery);
  void on(const isa::event::MeetsIn& area);
  void on(const isa::event::FunctionBegan& function);
  void on(const isa::event::FunctionEnded& function);
  void on(const isa::event::AccessesOrdered& barrier);
  void on(const isa::event::LanesUndefined& lanes);
  void on(const isa::event::StoreLost& store);
  void on(const isa::event::LanesSteer& lanes);
  void on(const isa::event::LibraryWork& work);
  void on(const isa::event::Returned& event);
  void on(const auto& /*of_no_concern*/) {}

  bool is_on() const { return context_.level != Level::kOff; }
  // checker_fast.cpp. False, with nothing changed but a finding, if the instruction needs the slow path.
  bool read_quickly(const isa::Instruction& instruction);
  template <bool IsDense>
  bool read_by_hulls(const isa::Instruction& instruction);
  bool is_usable(const isa::Operand& operand, Range hull) const;

  // checker_registers.cpp. The last two are false if the access cannot be made.
  Range follow_line(isa::RegisterAccess& access, uint32_t site);
  FunctionOrder& function_order();
  bool load_in_full(isa::RegisterAccess& access, Range needed);
  bool store_in_full(const isa::RegisterAccess& access);

  // checker_parcels.cpp
  void confirm_parcels(const Knowledge& signal, isa::Pipe waiter);

  isa::Course read_with_domain(const isa::Instruction& instruction);
  isa::Course read_in_full(const isa::Instruction& instruction);
  bool has_values(const isa::Operand& memory);
  void check_not_freed(const isa::Instruction& instruction, const isa::Operand& operand);
  GlobalAccess access_of(const isa::Instruction& instruction, const isa::Operand& operand, bool writes) const;
  void acquire(std::shared_ptr<const Knowledge> knowledge);
  Standpoint standpoint_of(isa::Pipe pipe);
  void overwrite(Range bytes, isa::Pipe pipe, const BreachPtr& breach);
  void load(const isa::Instruction& instruction, const isa::Operand& src);
  void store(const isa::Instruction& instruction, const isa::Operand& dst);

  Context context_;
  size_t core_;
  bool deterministic_;
  bool is_server_;
  GlobalMemory& global_;
  Turnstile& turn_;
  Bounds bounds_{context_};
  Flags flags_{context_};
  PipeRaces races_{context_, flags_};
  Definedness definedness_;
  PipeWaits pipe_waits_;
  Marks marks_{definedness_.origins};
  std::unique_ptr<FunctionOrder> function_order_;  // made when first needed
  std::vector<Walk> walks_;                        // by the number of the site
  uint32_t function_count_ = 0;
  std::vector<Unconfirmed> unconfirmed_;
  PipeClock confirmed_;        // the last parcel of each pipe that has been confirmed, in this core's ticks
  Knowledge confirmed_since_;  // and in its sender's
  std::vector<isa::event::Freed> freed_;
  Taints taints_;  // of the instruction's operand in global memory
  uint64_t scalar_looks_ = 0;
  bool may_look_unseen_ = false;
};

}  // namespace belay::check
