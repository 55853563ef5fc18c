#include "timing/profile.h"

#include <fmt/format.h>

#include <map>

namespace belay::timing {
namespace {

constexpr size_t kLinesKept = 20;
constexpr double kScalarKernelShare = 0.5;
constexpr size_t kStallsKept = 3;
constexpr double kNotableStallShare = 0.02;
// HBM is the limit when it is this busy, and a pipe when it is.
constexpr double kSaturatedHbmShare = 0.8;
constexpr double kLimitingPipeShare = 0.7;
constexpr double kNotableGuessedShare = 0.2;

bool is_scalar_run(Action action) { return action == Action::kScalarAccess || action == Action::kScalarMiss; }

// Of all cores' time.
double share_spent(const Trace& trace, const Schedule& schedule, auto counts) {
  double spent = 0;
  for (size_t i = 0; i < trace.operations.size(); ++i)
    spent += std::invoke(counts, trace.operations[i]) ? schedule.spent[i] : 0;
  double all = 0;
  for (const Schedule::Place& place : schedule.places) all += place.end;
  return spent / all;
}

void set_band(Profile& profile, const Trace& trace, const Schedule& schedule) {
  if (!trace.layout.soc->has(arch::kPublishedTimes)) {
    profile.caveat =
        fmt::format("no times are published for {}, so it is given the 910B's rates", trace.layout.soc->name);
  } else if (share_spent(trace, schedule, &Operation::is_guessed) > kNotableGuessedShare) {
    profile.caveat =
        "much of this goes to work that has no calibration: the high-level API, the convolution, vector functions, "
        "threads or copies of several axes";
  }
  const cost::ErrorBand band =
      profile.caveat.empty() ? cost::error_band(trace.layout.soc->arch(), class_of(trace, schedule, profile.total_us))
                             : cost::kUncalibratedBand;
  profile.low_us = band.low * profile.total_us;
  profile.high_us = band.high * profile.total_us;
}

PerPipe most_busy_us(const Profile& profile) {
  PerPipe busiest{};
  for (const CoreTime& core : profile.cores)
    std::ranges::transform(busiest, core.busy_us, busiest.begin(), [](double a, double b) { return std::max(a, b); });
  return busiest;
}

std::string bottleneck_of(const Profile& profile) {
  const double running_us = profile.total_us - profile.launch_us;
  if (profile.launch_us > running_us) return "launch";
  if (profile.hbm_busy_us >= kSaturatedHbmShare * running_us) return "hbm";
  const PerPipe busiest = most_busy_us(profile);
  const auto* most = std::ranges::max_element(busiest);
  return std::string(*most >= kLimitingPipeShare * running_us ? kPipeNames[most - busiest.begin()] : "waiting");
}

// How many physical cores share the work of this operation.
double cores_running(const Operation& operation, const Layout& layout) {
  const bool is_vector_side = operation.action == Action::kLoadToUb || is_scalar_run(operation.action) ||
                              operation.action == Action::kScalarCode || operation.other_pipe == isa::Pipe::kVector ||
                              operation.other_pipe == isa::Pipe::kMte3 || operation.pipe == isa::Pipe::kVector ||
                              operation.pipe == isa::Pipe::kMte3 || layout.cube_cores_per_block == 0;
  const uint32_t per_block = is_vector_side ? layout.vector_cores_per_block : layout.cube_cores_per_block;
  return std::max(per_block, 1U) * std::min(layout.blocks, layout.resident_blocks);
}

void add_lines(Profile& profile, const Trace& trace, const Schedule& schedule, double us_per_cycle) {
  std::map<std::tuple<std::string_view, int, std::string_view, isa::Pipe>, std::pair<double, uint64_t>> sums;
  for (size_t i = 0; i < trace.operations.size(); ++i) {
    const Operation& operation = trace.operations[i];
    if (!is_work(operation.action) || schedule.spent[i] == 0) continue;
    const double scale = us_per_cycle / cores_running(operation, trace.layout);
    auto& [busy_us, executions] = sums[{operation.where.file, operation.where.line, operation.api, operation.pipe}];
    busy_us += scale * schedule.spent[i];
    executions +=
        operation.executions * (is_scalar_run(operation.action) ? static_cast<uint64_t>(operation.amount) : 1);
    profile.bank_conflict_us += scale * schedule.conflicts[i];
  }
  for (const auto& [key, sum] : sums) {
    const auto& [file, line, api, pipe] = key;
    profile.lines.push_back({std::string(file), line, std::string(api), std::string(kPipeNames[isa::index_of(pipe)]),
                             sum.first, sum.second});
  }
  std::ranges::stable_sort(profile.lines, std::greater{}, &LineTime::busy_us);
  profile.lines.resize(std::min(profile.lines.size(), kLinesKept));
}

std::string_view awaited_by(const Operation& operation) {
  switch (operation.action) {
    case Action::kWait: return kPipeNames[isa::index_of(operation.other_pipe)];
    case Action::kDrain: return kPipeNames[isa::index_of(operation.pipe)];
    case Action::kBarrier: return "all";
    case Action::kAwait: return "cores";
    default: return {};
  }
}

// Every pipe waits for some other. What matters is why the one with the most work does.
void add_stalls(Profile& profile, const Trace& trace, const Schedule& schedule, double us_per_cycle) {
  const PerPipe busy_us = most_busy_us(profile);
  const isa::Pipe busiest = isa::kPipes[std::ranges::max_element(busy_us) - busy_us.begin()];
  std::map<std::tuple<std::string_view, int, std::string_view, isa::Pipe, std::string_view>, double> sums;
  for (size_t i = 0; i < trace.operations.size(); ++i) {
    const Operation& operation = trace.operations[i];
    const isa::Pipe pipe = operation.action == Action::kWait ? operation.pipe : isa::Pipe::kScalar;
    if (awaited_by(operation).empty() || operation.where.line == 0 || (pipe != busiest && pipe != isa::Pipe::kScalar))
      continue;
    sums[{operation.where.file, operation.where.line, operation.api, pipe, awaited_by(operation)}] +=
        us_per_cycle * schedule.spent[i] / cores_running(operation, trace.layout);
  }
  for (const auto& [key, us] : sums) {
    const auto& [file, line, api, pipe, awaited] = key;
    if (us < kNotableStallShare * (profile.total_us - profile.launch_us)) continue;
    profile.stalls.push_back({std::string(file), line, std::string(api), std::string(kPipeNames[isa::index_of(pipe)]),
                              std::string(awaited), us});
  }
  std::ranges::stable_sort(profile.stalls, std::greater{}, &Stall::us);
  profile.stalls.resize(std::min(profile.stalls.size(), kStallsKept));
}

double balance_of(const Profile& profile) {
  const CoreTime& slowest = profile.cores[profile.slowest_core];
  double sum = 0;
  double count = 0;
  for (const CoreTime& core : profile.cores) {
    if (core.is_cube != slowest.is_cube) continue;
    sum += core.end_us;
    ++count;
  }
  return sum / count / slowest.end_us;
}

// Such as "vector core 3".
std::string place_name(const Layout& layout, size_t place) {
  const size_t block = place / layout.cores_per_block();
  if (layout.is_cube(place)) return fmt::format("cube core {}", block);
  return fmt::format("vector core {}", block * layout.vector_cores_per_block + place % layout.cores_per_block() -
                                           layout.cube_cores_per_block);
}

}  // namespace

const CoreTime* Profile::slowest_of(bool is_cube) const {
  const CoreTime* slowest = nullptr;
  for (const CoreTime& core : cores) {
    if (core.is_cube == is_cube && (slowest == nullptr || core.end_us > slowest->end_us)) slowest = &core;
  }
  return slowest;
}

cost::KernelClass class_of(const Trace& trace, const Schedule& schedule, double total_us) {
  const auto is_own_code = [](const Operation& operation) {
    return is_scalar_run(operation.action) || operation.action == Action::kScalarCode;
  };
  if (share_spent(trace, schedule, is_own_code) > kScalarKernelShare) return cost::KernelClass::kScalar;
  return total_us < cost::kLongKernelUs ? cost::KernelClass::kShort : cost::KernelClass::kLong;
}

Profile profile_of(const Trace& trace, bool wants_advice) {
  const Layout& layout = trace.layout;
  const cost::Rates& rates = cost::rates_of(layout.soc->arch());
  const Schedule schedule = simulate(trace, rates);
  const double us_per_cycle = 1.0 / layout.soc->cube_mhz;
  Profile profile{.total_us = schedule.total() * us_per_cycle,
                  .launch_us = schedule.launch * us_per_cycle,
                  .slowest_core = schedule.slowest,
                  .blocks = layout.blocks,
                  .resident_blocks = layout.resident_blocks,
                  .hbm_busy_us = schedule.hbm_busy * us_per_cycle};
  for (size_t place = 0; place < schedule.places.size(); ++place) {
    CoreTime& core = profile.cores.emplace_back(
        CoreTime{place_name(layout, place), layout.is_cube(place), schedule.places[place].end * us_per_cycle});
    std::ranges::transform(schedule.places[place].busy, core.busy_us.begin(),
                           [&](double cycles) { return cycles * us_per_cycle; });
    for (const Access& access : trace.places[place].accesses)
      profile.hbm_bytes += access.fetched_bytes + access.written_back_bytes;
  }
  for (const Operation& operation : trace.operations) {
    if (is_transfer(operation.action))
      profile.global_bytes += operation.amount * static_cast<double>(operation.executions);
  }
  profile.balance = balance_of(profile);
  profile.bottleneck = bottleneck_of(profile);
  set_band(profile, trace, schedule);
  add_lines(profile, trace, schedule, us_per_cycle);
  if (profile.bottleneck == "waiting") add_stalls(profile, trace, schedule, us_per_cycle);
  if (wants_advice) profile.advice = advice_for(trace, rates, schedule);
  return profile;
}

}  // namespace belay::timing
