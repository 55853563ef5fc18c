#include "library/hccl/server.h"

#include "belay/abi/kernel/special_calls.h"
#include "kernel/cross_core.h"
#include "kernel/cube/unit.h"

namespace belay::library {
namespace {

using kernel::Call;
using kernel::View;
using machine::Collective;
using machine::Membership;
using Kind = Collective::Kind;

// The server's UB holds a piece from each rank.
constexpr uint64_t kPieceBytes = 16 << 10;

// The next round that the server has to do.
struct Next {
  size_t task = 0;
  size_t round = 0;
};

Next next_of(const std::vector<Membership>& ranks) {
  const auto& tasks = ranks[0].tasks;
  const auto open =
      std::ranges::find_if(tasks, [](const Collective& task) { return task.completions.size() < task.rounds; });
  return {static_cast<size_t>(open - tasks.begin()), open == tasks.end() ? 0 : open->completions.size()};
}

bool has_committed(const Membership& rank, const Next& next) {
  return next.task < rank.tasks.size() && next.round < rank.tasks[next.task].commits.size();
}

Call call_of(const Collective& task) { return {task.api, task.where}; }

class Server {
 public:
  explicit Server(size_t group) : group_(group), ranks_(core_.chip.groups[group]) {}

  void run() {
    while (core_.turn.wait_until([this] { return is_ready(); })) do_round(next_of(ranks_));
    for (size_t rank = 0; rank < ranks_.size(); ++rank) {
      if (!ranks_[rank].initialised_at || ranks_[rank].finalised_at) continue;
      Finding finding = Finding::at(
          *ranks_[rank].initialised_at, rule::kCrossCoreDeadlock, Severity::kError,
          fmt::format("the kernel ends on rank {} without Finalize, so the HCCL server waits for more tasks for ever",
                      rank));
      finding.hint = "call Finalize after the last Wait, on the core that prepares the tasks";
      core_.fail(std::move(finding));
    }
  }

 private:
  const Collective* awaited_by(size_t rank, const Collective& task) const {
    const auto& others = core_.chip.groups[1 - group_][rank].tasks;
    return task.awaited_task < others.size() ? &others[task.awaited_task] : nullptr;
  }

  bool is_ready() const {
    const Next next = next_of(ranks_);
    for (size_t rank = 0; rank < ranks_.size(); ++rank) {
      if (!has_committed(ranks_[rank], next)) return false;
      if (ranks_[rank].tasks[next.task].kind != Kind::kAwaitOtherGroup) continue;
      const Collective* awaited = awaited_by(rank, ranks_[rank].tasks[next.task]);
      if (awaited == nullptr || awaited->completions.size() < awaited->rounds) return false;
    }
    return true;
  }

  void do_round(const Next& next) {
    next_ = next;
    const Collective& first = task_of(0);
    if (next.round == 0) require_agreement();
    for (size_t rank = 0; rank < ranks_.size(); ++rank) {
      const Collective& task = task_of(rank);
      core_.announce(isa::event::Received{task.commits[next.round], task.api, task.where});
      if (task.kind == Kind::kAwaitOtherGroup)
        core_.announce(isa::event::Received{awaited_by(rank, task)->completions.back(), task.api, task.where});
    }
    if (!first.moves_nothing && first.kind != Kind::kAwaitOtherGroup) move_data();
    kernel::barrier(call_of(first), isa::Pipe::kAll);
    kernel::begin_cross_core(core_, call_of(first));
    isa::Signal done;
    core_.announce(isa::event::Arrived{done, isa::Pipe::kAll, first.api, first.where});
    for (Membership& rank : ranks_) rank.tasks[next.task].completions.push_back(done);
  }

  const Collective& task_of(size_t rank) const { return ranks_[rank].tasks[next_.task]; }

  // How rank `from`'s task differs from rank `to`'s; empty if they fit together.
  std::string difference(size_t from, size_t to) const {
    const Collective& sender = task_of(from);
    const Collective& receiver = task_of(to);
    if (sender.kind != receiver.kind) return fmt::format("rank {} has {} in its place", to, receiver.api);
    if (sender.type != receiver.type)
      return fmt::format("it is of {}, and rank {}'s of {}", name_of(sender.type), to, name_of(receiver.type));
    if (sender.reduction != receiver.reduction) return fmt::format("rank {} asks for another reduction", to);
    if (sender.rounds != receiver.rounds)
      return fmt::format("its repeat is {}, and rank {}'s is {}", sender.rounds, to, receiver.rounds);
    if (sender.sends.empty() || sender.sends[to].bytes == receiver.receipts[from].bytes) return "";
    return fmt::format("it sends {} bytes to rank {}, which expects {}", sender.sends[to].bytes, to,
                       receiver.receipts[from].bytes);
  }

  void require_agreement() {
    for (size_t to = 0; to < ranks_.size(); ++to) {
      for (size_t from = 0; from < ranks_.size(); ++from) {
        const std::string fault = difference(from, to);
        if (fault.empty()) continue;
        Finding finding =
            Finding::at(task_of(from).where, rule::kCollectiveMismatch, Severity::kError,
                        fmt::format("{} is task {} of rank {}, but {}", task_of(from).api, next_.task, from, fault));
        finding.notes.push_back(Note::at(task_of(to).where, fmt::format("rank {} prepares its task here", to)));
        finding.hint = "every rank must prepare the same tasks in the same order, with sizes that agree";
        core_.fail(std::move(finding));
      }
    }
  }

  // A piece of a part, in this round.
  struct Piece {
    View view;
    uint64_t bytes;
    Call call;
  };

  Piece piece_of(size_t rank, const Collective::Part& part, uint64_t offset_bytes) const {
    const Collective& task = task_of(rank);
    return {{.address = part.address + next_.round * part.bytes + offset_bytes,
             .space = isa::Space::kGlobal,
             .type = task.type},
            std::min(kPieceBytes, part.bytes - std::min(offset_bytes, part.bytes)),
            call_of(task)};
  }

  static View slot(size_t index, const Piece& piece) {
    return kernel::buffer_at(isa::Space::kUnified, index * kPieceBytes, kPieceBytes, piece.view.type);
  }

  static void load(size_t index, const Piece& piece) {
    if (piece.bytes == 0) return;
    kernel::copy_pitched(piece.call, slot(index, piece), piece.view, 1, piece.bytes, 0, 0);
    kernel::barrier(piece.call, isa::Pipe::kAll);
  }

  void store(size_t index, const Piece& piece, isa::Reduction reduction = isa::Reduction::kNone) {
    if (piece.bytes == 0) return;
    std::tie(core_.control.atomic, core_.control.atomic_type) = std::tie(reduction, piece.view.type);
    kernel::copy_pitched(piece.call, piece.view, slot(index, piece), 1, piece.bytes, 0, 0);
    core_.control.atomic = isa::Reduction::kNone;
    kernel::barrier(piece.call, isa::Pipe::kAll);
  }

  void move_data() {
    uint64_t longest_bytes = 0;
    for (size_t rank = 0; rank < ranks_.size(); ++rank)
      longest_bytes =
          std::max(longest_bytes, std::ranges::max(task_of(rank).sends, {}, &Collective::Part::bytes).bytes);
    // Piece by piece for all ranks, so that a task may work in place.
    for (uint64_t offset_bytes = 0; offset_bytes < longest_bytes; offset_bytes += kPieceBytes) {
      for (size_t rank = 0; rank < ranks_.size(); ++rank) {
        task_of(0).reduction == isa::Reduction::kNone ? spread_from(rank, offset_bytes) : reduce_to(rank, offset_bytes);
      }
    }
  }

  // Each two ranks swap their parts at once.
  void spread_from(size_t from, uint64_t offset_bytes) {
    for (size_t to = from; to < ranks_.size(); ++to) {
      if (to == from && task_of(from).skips_own_part) continue;
      load(0, piece_of(from, task_of(from).sends[to], offset_bytes));
      if (to != from) load(1, piece_of(to, task_of(to).sends[from], offset_bytes));
      store(0, piece_of(to, task_of(to).receipts[from], offset_bytes));
      if (to != from) store(1, piece_of(from, task_of(from).receipts[to], offset_bytes));
    }
  }

  // In the order of the ranks, and rounded to the type at each step.
  void reduce_to(size_t to, uint64_t offset_bytes) {
    const Piece result = piece_of(to, task_of(to).receipts[0], offset_bytes);
    const bool is_same_for_all = task_of(to).kind == Kind::kAllReduce;
    if (is_same_for_all && to != 0) return store(0, result);
    for (size_t from = 0; from < ranks_.size(); ++from)
      load(from, piece_of(from, task_of(from).sends[to], offset_bytes));
    for (size_t from = 0; from < ranks_.size(); ++from)
      store(from, result, from == 0 ? isa::Reduction::kNone : task_of(to).reduction);
    if (is_same_for_all) load(0, result);
  }

  kernel::Core& core_ = kernel::Core::current();
  size_t group_;
  std::vector<Membership>& ranks_;
  Next next_;
};

}  // namespace

void serve_collectives(size_t group) { Server(group).run(); }

std::string why_server_waits(const std::vector<Membership>& ranks) {
  const Next next = next_of(ranks);
  const auto has_it = [&](const Membership& rank) { return next.task < rank.tasks.size(); };
  const auto asker = std::ranges::find_if(ranks, has_it);
  if (asker == ranks.end()) return "";
  const Collective& task = asker->tasks[next.task];
  const auto late = std::ranges::find_if_not(ranks, [&](const Membership& rank) { return has_committed(rank, next); });
  if (late == ranks.end()) return fmt::format("the task that {} waits for does not end", task.api);
  if (!has_it(*late))
    return fmt::format("rank {} has not prepared task {}, which is {} on rank {}", late - ranks.begin(), next.task,
                       task.api, asker - ranks.begin());
  return fmt::format("rank {} has committed {} of the {} rounds of task {}, {}", late - ranks.begin(), next.round,
                     late->tasks[next.task].rounds, next.task, late->tasks[next.task].api);
}

}  // namespace belay::library
