// What a move into another core's memory takes along: which of its bytes are undefined, and what its pipe knew.
//
// The receiver logs it as a write of the sender's pipe, which it has no use for itself. That pipe has ended only when a
// signal of the sender says so.
#include "check/checker.h"
#include "check/global_memory.h"

namespace belay::check {
namespace {

struct History {
  std::vector<std::pair<Range, Origin>> undefined_bits;
  Knowledge knowledge;
  Tick tick = 0;
};

}  // namespace

void Checker::on(const isa::event::Posted& posting) {
  isa::Parcel& parcel = posting.parcel;
  const auto history = std::make_shared<History>();
  const isa::Instruction look{isa::Opcode::kCopy, parcel.pipe, parcel.api, parcel.where, {}, {&parcel.place, 1}};
  for (const Taint& taint : definedness_.taints_of(look))
    history->undefined_bits.emplace_back(taint.bits, definedness_.origins[taint.origin]);
  const Standpoint standpoint = standpoint_of(parcel.pipe);
  global_.release(core_, standpoint.ended, history->knowledge);
  if (standpoint.awaited != nullptr) join(history->knowledge, *standpoint.awaited);
  history->tick = context_.clocks.now();
  parcel.history = history;
}

void Checker::on(const isa::event::Delivered& delivery) {
  const isa::Parcel& parcel = delivery.parcel;
  const History& history = *static_cast<const History*>(parcel.history.get());
  isa::Instruction write{isa::Opcode::kCopy, parcel.pipe, parcel.api, parcel.where, {&parcel.place, 1}};
  write.is_for_other_core = true;
  races_.take_in(write, core_ < history.knowledge.size() ? history.knowledge[core_] : PipeClock{});
  taints_.clear();
  for (const auto& [bits, origin] : history.undefined_bits) taints_.push_back({bits, definedness_.origins.add(origin)});
  definedness_.note_delivered(parcel.place, taints_);
  unconfirmed_.push_back({parcel.sender, parcel.pipe, history.tick, context_.clocks.advance()});
}

void Checker::confirm_parcels(const Knowledge& signal, isa::Pipe waiter) {
  std::erase_if(unconfirmed_, [&](const Unconfirmed& parcel) {
    if (parcel.sender >= signal.size() || signal[parcel.sender][parcel.pipe] < parcel.senders_tick) return false;
    confirmed_[parcel.pipe] = std::max(confirmed_[parcel.pipe], parcel.own_tick);
    confirmed_since_.resize(std::max(confirmed_since_.size(), parcel.sender + 1));
    confirmed_since_[parcel.sender][parcel.pipe] = parcel.senders_tick;
    return true;
  });
  // A later signal tells of them too, to whichever pipe waits for it.
  for (size_t sender = 0; sender < std::min(confirmed_since_.size(), signal.size()); ++sender) {
    for (const isa::Pipe pipe : kPipes) {
      const Tick since = confirmed_since_[sender][pipe];
      if (since == 0 || signal[sender][pipe] < since) continue;
      PipeClock ended;
      ended[pipe] = confirmed_[pipe];
      context_.clocks.wait(waiter, ended);
    }
  }
}

}  // namespace belay::check
