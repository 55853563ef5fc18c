#include "timing/simulation.h"

#include <queue>

#include "timing/banks.h"

namespace belay::timing {
namespace {

using isa::Pipe;

struct Clock {
  double free = 0;  // for the next instruction
  double done = 0;  // with all so far
  double busy = 0;

  void hold_until(double time) {
    free = std::max(free, time);
    done = std::max(done, time);
  }
};

// When each of a pipe's latest instructions has left its queue.
class Queue {
 public:
  explicit Queue(size_t depth = 1) : left_at_(depth) {}

  double has_room_at() const { return left_at_[oldest_]; }
  void push(double leaves_at) {
    left_at_[oldest_] = leaves_at;
    if (++oldest_ == left_at_.size()) oldest_ = 0;
  }

 private:
  std::vector<double> left_at_;
  size_t oldest_ = 0;
};

// An operation as the loop needs it.
struct Priced {
  Price price;
  Action action;
  Pipe pipe;
  bool is_eased;    // by the change
  bool is_special;  // has a unit flag or banks of L1
  uint32_t slot;
};

struct Core {
  struct Signals {
    double last = 0;
    double before_last = 0;
  };

  // The last use of L0C by one pipe under a unit flag.
  struct Handover {
    uint64_t address = UINT64_MAX;
    double begin = 0;
    double end = 0;
  };

  Clock& clock(Pipe pipe) { return clocks[isa::index_of(pipe)]; }
  double all_done() const { return std::ranges::max(clocks, {}, &Clock::done).done; }

  size_t place = 0;
  const CoreTrace* trace = nullptr;
  size_t step = 0;
  size_t access = 0;
  size_t meeting = 0;
  std::array<Clock, isa::kPipes.size()> clocks{};
  std::array<Queue, isa::kPipes.size()> queues;
  std::vector<Signals> slots;
  Handover product;
  Handover write_out;
  L1Traffic l1;

  Core* server = nullptr;  // the cube core of its group, or itself
  Core* issuer = nullptr;  // itself, or the server during a request
  Core* client = nullptr;  // whose request it serves
  std::vector<Core*> next_clients;
};

class Simulation {
 public:
  Simulation(const Trace& trace, const cost::Rates& rates, Change change,
             const std::function<void(const Span&)>& on_span)
      : trace_(trace),
        rates_(rates),
        on_span_(on_span),
        l1_conflict_share_(change == Change::kSeparateBanks ? 0 : rates.l1_conflict_share),
        // The library orders its instructions in a way of its own, and its fitted scalar times hold its stalls.
        minds_queues_(std::ranges::count(trace.operations, Action::kMatmulSetup, &Operation::action) == 0),
        hbm_bytes_per_cycle_(rates.hbm_share * trace.layout.soc->hbm_bytes_per_cycle * trace.layout.soc->cube_cores),
        cores_(trace.places.size()),
        meetings_(trace.meeting_arrivals.size()) {
    const Layout& layout = trace.layout;
    for (const Operation& operation : trace.operations) {
      operations_.push_back({price_of(operation, rates, layout, change), operation.action, operation.pipe,
                             is_eased(operation, layout, change), operation.unit_flag != 0 || operation.l1_banks != 0,
                             operation.slot});
    }
    schedule_.launch = launch_cycles(layout, rates);
    schedule_.spent.resize(operations_.size());
    schedule_.conflicts.resize(operations_.size());
    for (size_t place = 0; place < cores_.size(); ++place) {
      Core& core = cores_[place];
      core.place = place;
      core.trace = &trace.places[place];
      core.queues.fill(Queue(static_cast<size_t>(rates.queue_depth)));
      core.slots.resize(trace.slot_count);
      core.issuer = &core;
      core.server = layout.is_mixed() ? &cores_[place - place % layout.cores_per_block()] : &core;
      core.clock(Pipe::kScalar).hold_until(start_cycles(layout, rates));
      ready_.emplace(0, place);
    }
  }

  Schedule run() && {
    do {
      while (!ready_.empty()) {
        Core& core = cores_[ready_.top().second];
        ready_.pop();
        // A core goes on until it needs something shared while another is further behind.
        const std::vector<uint32_t>& steps = core.trace->steps;
        while (core.step < steps.size() && take_step(core, steps[core.step])) ++core.step;
      }
    } while (break_deadlock());
    for (const Core& core : cores_) {
      Schedule::Place& place = schedule_.places.emplace_back(Schedule::Place{core.all_done()});
      std::ranges::transform(core.clocks, place.busy.begin(), &Clock::busy);
      if (place.end > schedule_.places[schedule_.slowest].end) schedule_.slowest = core.place;
    }
    return std::move(schedule_);
  }

 private:
  struct Meeting {
    uint32_t arrivals = 0;
    double time = 0;
    std::vector<size_t> waiting;
  };

  bool yields(const Core& core, double time) {
    if (!ready_.empty() && ready_.top().first < time) {
      ready_.emplace(time, core.place);
      return true;
    }
    now_ = std::max(now_, time);
    return false;
  }

  // During a request the vector core keeps only the pipes that its cube core lacks.
  static Core& owner(Core& core, Pipe pipe) {
    return pipe == Pipe::kScalar || pipe == Pipe::kVector || pipe == Pipe::kMte3 ? core : *core.issuer;
  }

  static double issue(Core& core, double cycles) {
    Clock& scalar = core.issuer->clock(Pipe::kScalar);
    scalar.busy += cycles;
    return scalar.done = scalar.free += cycles;
  }

  void stall(Clock& clock, uint32_t index, double from, double until) {
    schedule_.spent[index] += std::max(0.0, until - std::max(from, clock.free));
    clock.hold_until(until);
  }

  // False if the step must be tried again later.
  bool take_step(Core& core, uint32_t index) {
    const Priced& operation = operations_[index];
    if (operation.action < Action::kScalarAccess) return work(core, index);
    if (operation.action >= Action::kArrive) return order_cores(core, index);
    const double issued = issue(core, operation.price.issue);
    Clock& clock = owner(core, operation.pipe).clock(operation.pipe);
    Clock& scalar = core.clock(Pipe::kScalar);
    switch (operation.action) {
      case Action::kSignal: {
        Core::Signals& signals = core.slots[operation.slot];
        signals = {std::max(issued, clock.done), signals.last};
        break;
      }
      case Action::kWait: {
        const Core::Signals& signals = core.slots[operation.slot];
        stall(clock, index, issued, operation.is_eased ? signals.before_last : signals.last);
        break;
      }
      case Action::kBarrier:
        if (operation.pipe != Pipe::kAll) clock.free = clock.done;
        if (operation.pipe == Pipe::kAll && !operation.is_eased) stall(scalar, index, issued, core.all_done());
        break;
      case Action::kDrain: stall(scalar, index, issued, clock.done); break;
      default:
        schedule_.spent[index] += operation.price.issue;
        if (on_span_) on_span_({core.issuer->place, Pipe::kScalar, index, issued - operation.price.issue, issued});
    }
    return true;
  }

  bool work(Core& core, uint32_t index) {
    const Priced& operation = operations_[index];
    const Price& price = operation.price;
    Core& runner = owner(core, operation.pipe);
    Clock& clock = runner.clock(operation.pipe);
    Queue& queue = runner.queues[isa::index_of(operation.pipe)];
    if (minds_queues_) core.issuer->clock(Pipe::kScalar).hold_until(queue.has_room_at());
    double begin = std::max(core.issuer->clock(Pipe::kScalar).free + price.issue, clock.free);
    double cycles = price.fixed + price.stream;
    if (is_transfer(operation.action)) {
      if (yields(core, begin)) return false;
      cycles = transfer_cycles(price, core.trace->accesses[core.access++], trace_.operations[index].rows.bypasses_l2);
    }
    issue(core, price.issue);
    schedule_.conflicts[index] += price.conflict;
    if (operation.is_special) apply_special(runner, index, begin, cycles);

    queue.push(begin);
    clock.free = begin + cycles;
    const double end = std::max(clock.done, clock.free + price.latency);
    begin = std::max(begin, std::exchange(clock.done, end));
    clock.busy += end - begin;
    schedule_.spent[index] += end - begin;
    if (on_span_ && end > begin) on_span_({runner.place, operation.pipe, index, begin, end});
    return true;
  }

  // HBM serves in the order of asking. A transfer can be found a little late, since a core's are in program order; it
  // then meets the backlog of now.
  double transfer_cycles(const Price& price, const Access& access, bool bypasses_l2) {
    const double crowded = 1 + rates_.crowding_penalty * access.crowding;
    const double in_l2 = price.fixed + price.stream * crowded;
    written_back_bytes_ += access.written_back_bytes;
    const bool is_sustained = written_back_bytes_ > static_cast<double>(trace_.layout.soc->l2_bytes);
    const double write_factor = is_sustained ? rates_.sustained_write_factor : rates_.write_back_factor;
    const double hbm_bytes = access.fetched_bytes + write_factor * access.written_back_bytes;
    if (hbm_bytes == 0) return in_l2;
    const double service = (hbm_bytes + price.hbm_bytes * (1 - access.crowding)) / hbm_bytes_per_cycle_;
    schedule_.hbm_busy += service;
    hbm_free_ = std::max(hbm_free_, now_) + service;
    const double missing = access.missed_bytes / rates_.l2_miss_bytes_per_cycle * (bypasses_l2 ? crowded : 1);
    return std::max({in_l2, price.fixed + missing, hbm_free_ - now_});
  }

  void apply_special(Core& core, uint32_t index, double& begin, double& cycles) {
    const Operation& operation = trace_.operations[index];
    if (operation.l1_banks != 0) {
      const double conflict = l1_conflict_share_ * (operation.pipe == Pipe::kMte1
                                                        ? core.l1.read(operation.l1_banks, begin, begin + cycles)
                                                        : core.l1.write(operation.l1_banks, begin, begin + cycles));
      schedule_.conflicts[index] += conflict;
      cycles += conflict;
    }
    if (operation.unit_flag == 0) return;
    // The two pipes pass L0C a fractal at a time, so each can start once the other has, and cannot end before it.
    const bool multiplies = operation.action == Action::kProduct;
    const Core::Handover& other = multiplies ? core.write_out : core.product;
    if (other.address == operation.l0c_address) begin = std::max({begin, other.begin, other.end - cycles});
    (multiplies ? core.product : core.write_out) = {operation.l0c_address, begin, begin + cycles};
  }

  bool order_cores(Core& core, uint32_t index) {
    const Priced& operation = operations_[index];
    if (operation.action == Action::kRequest) return request(core, index);
    if (operation.action == Action::kReply) return reply(core);
    const uint32_t id = core.trace->meetings[core.meeting];
    Meeting& meeting = meetings_[id];
    const auto is_complete = [&] { return meeting.arrivals >= trace_.meeting_arrivals[id]; };
    if (operation.action == Action::kAwait && !is_complete()) {
      meeting.waiting.push_back(core.place);
      return false;
    }
    ++core.meeting;
    const double issued = issue(core, operation.price.issue);
    if (operation.action == Action::kAwait) {
      stall(core.clock(Pipe::kScalar), index, issued, meeting.time + operation.price.latency);
      return true;
    }
    const double done =
        operation.pipe == Pipe::kAll ? core.all_done() : owner(core, operation.pipe).clock(operation.pipe).done;
    meeting.time = std::max({meeting.time, issued, done});
    ++meeting.arrivals;
    if (is_complete()) wake(meeting);
    return true;
  }

  void wake(Meeting& meeting) {
    for (const size_t place : std::exchange(meeting.waiting, {})) ready_.emplace(meeting.time, place);
  }

  // Blocks get their places in a fixed order here, so one may wait for another that is behind it in the same place.
  bool break_deadlock() {
    const auto stuck = std::ranges::find_if(meetings_, [](const Meeting& meeting) { return !meeting.waiting.empty(); });
    if (stuck == meetings_.end()) return false;
    stuck->arrivals = UINT32_MAX / 2;
    wake(*stuck);
    return true;
  }

  // The message goes out behind the caller's stores, and the cube core serves one at a time.
  bool request(Core& core, uint32_t index) {
    Core& server = *core.server;
    const double cycles = operations_[index].price.issue;
    const double sent = std::max(core.clock(Pipe::kScalar).free + cycles, core.clock(Pipe::kMte3).done);
    if (yields(core, sent)) return false;
    if (server.client != nullptr) {
      server.next_clients.push_back(&core);
      return false;
    }
    issue(core, cycles);
    server.client = &core;
    core.issuer = &server;
    server.clock(Pipe::kScalar).hold_until(sent);
    issue(core, cycles);
    schedule_.spent[index] += 2 * cycles;
    return true;
  }

  bool reply(Core& core) {
    Core& server = *std::exchange(core.issuer, &core);
    // For a later wait. A vector core has no such pipes of its own.
    for (const Pipe pipe : {Pipe::kCube, Pipe::kFixpipe}) core.clock(pipe).hold_until(server.clock(pipe).done);
    server.client = nullptr;
    for (const Core* next : std::exchange(server.next_clients, {})) ready_.emplace(now_, next->place);
    return true;
  }

  const Trace& trace_;
  const cost::Rates& rates_;
  const std::function<void(const Span&)>& on_span_;
  double l1_conflict_share_;
  bool minds_queues_;
  double hbm_bytes_per_cycle_;
  std::vector<Priced> operations_;
  std::vector<Core> cores_;
  std::vector<Meeting> meetings_;
  using Entry = std::pair<double, size_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready_;
  double now_ = 0;
  double hbm_free_ = 0;
  double written_back_bytes_ = 0;
  Schedule schedule_;
};

}  // namespace

Schedule simulate(const Trace& trace, const cost::Rates& rates, Change change,
                  const std::function<void(const Span&)>& on_span) {
  return Simulation(trace, rates, change, on_span).run();
}

}  // namespace belay::timing
