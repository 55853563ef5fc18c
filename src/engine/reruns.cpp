#include "engine/reruns.h"

#include <cmath>
#include <csignal>
#include <cstring>

#include "engine/rules/culprit.h"

namespace belay::engine {
namespace {

bool have_same_values(DataType type, const std::vector<uint8_t>& one, const std::vector<uint8_t>& other) {
  if (one == other || !is_floating(type)) return one == other;
  const uint64_t bytes = size_bytes(type);
  for (uint64_t i = 0; i < one.size() / bytes; ++i) {
    if (std::memcmp(&one[i * bytes], &other[i * bytes], bytes) == 0) continue;
    const long double a = load_value(type, one.data(), i);
    const long double b = load_value(type, other.data(), i);
    if (a != b && !(std::isnan(a) && std::isnan(b))) return false;
  }
  return true;
}

}  // namespace

Reruns::Reruns(Session& session, LaunchKernel task, std::vector<Written> written)
    : session_(session), task_(std::move(task)), written_(std::move(written)) {
  task_.is_silent = true;
  task_.timing.reset();
  task_.traces_stores = false;
  for (const Written& tensor : written_)
    before_.emplace_back(tensor.bytes.begin(), tensor.holds_values ? tensor.bytes.end() : tensor.bytes.begin());
}

void Reruns::restore() {
  for (size_t i = 0; i < first_.written.size(); ++i) std::ranges::copy(first_.written[i], written_[i].bytes.begin());
}

void Reruns::keep_first(const Outcome& outcome) {
  if (std::exchange(has_kept_first_, true)) return;
  first_ = result_of(outcome);
  usual_seconds_ = first_.has_ended ? outcome.seconds : 0;
  if (!first_.has_error) task_.checks = check::Level::kOff;
}

Result<LaunchResult> Reruns::run(const LaunchKernel& task, bool is_patient) {
  for (size_t i = 0; i < written_.size(); ++i) {
    if (!written_[i].holds_values) check::fill_with_loud_pattern(written_[i].bytes);
    std::ranges::copy(before_[i], written_[i].bytes.begin());
  }
  Session aside(session_.settings, session_.workbench);
  aside.settings.timeout_seconds = trial_timeout_seconds(usual_seconds_, session_.settings.timeout_seconds, is_patient);
  const Outcome outcome = BELAY_TRY(aside.ask(task, {}));
  // Unoptimised code may be that much slower than the first launch was.
  constexpr double kUnoptimisedSlowdown = 25;
  if (!outcome.reply.empty()) usual_seconds_ = std::max(usual_seconds_, outcome.seconds / kUnoptimisedSlowdown);
  return result_of(outcome);
}

LaunchResult Reruns::result_of(const Outcome& outcome) const {
  const auto counts = [&](const Finding& finding) {
    return finding.severity == Severity::kError && !session_.is_turned_off(finding);
  };
  LaunchResult result{.has_ended = !outcome.reply.empty(),
                      .has_hung = outcome.way == Ending::Way::kTimedOut,
                      .has_error = outcome.reply.empty() || std::ranges::any_of(outcome.findings, counts),
                      .divides_by_zero = outcome.way == Ending::Way::kCrashed && outcome.code == SIGFPE,
                      .special_lines = outcome.special_lines};
  for (const Written& tensor : written_) {
    if (result.has_ended) result.written.emplace_back(tensor.bytes.begin(), tensor.bytes.end());
  }
  return result;
}

std::string Reruns::difference(const LaunchResult& one, const LaunchResult& other) const {
  if (one.has_ended != other.has_ended) return "whether the kernel reaches its end";
  if (one.has_hung != other.has_hung) return "the way in which the kernel fails";
  for (size_t i = 0; i < one.written.size(); ++i) {
    if (!have_same_values(part_type(written_[i].type), one.written[i], other.written[i])) return written_[i].name;
  }
  return one.has_error != other.has_error ? "whether the kernel breaks a rule" : "";
}

}  // namespace belay::engine
