// Launches a kernel again, silently, from the state in which its first launch found the tensors.
#pragma once

#include "engine/session.h"

namespace belay::engine {

// What can be seen of a launch from outside.
struct LaunchResult {
  bool has_ended = false;
  bool has_hung = false;
  bool has_error = false;
  bool divides_by_zero = false;
  std::vector<std::vector<uint8_t>> written;  // for each tensor that the kernel may write, if it has ended
  std::vector<SpecialLine> special_lines;
};

class Reruns {
 public:
  struct Written {
    std::string name;
    DataType type;
    std::span<uint8_t> bytes;
    bool holds_values;  // before the launch; otherwise it starts as the loud pattern
  };

  // Before the first launch. Only tensors that hold values are copied, so this costs nothing for most operators.
  Reruns(Session& session, LaunchKernel task, std::vector<Written> written);
  Reruns(const Reruns&) = delete;
  // Gives the tensors back what the first launch left in them.
  ~Reruns() { restore(); }
  void restore();

  // After it, and before any other. A second call does nothing.
  void keep_first(const Outcome& outcome);
  const LaunchResult& first() const { return first_; }

  // The first launch's task, for a caller to change. It is checked only if that launch had an error.
  LaunchKernel task() const { return task_; }
  Result<LaunchResult> run(const LaunchKernel& task, bool is_patient);

  // Such as "output z"; empty if the two agree. Zeros of either sign agree, and so do NaNs.
  std::string difference(const LaunchResult& one, const LaunchResult& other) const;

 private:
  LaunchResult result_of(const Outcome& outcome) const;

  Session& session_;
  LaunchKernel task_;
  std::vector<Written> written_;
  std::vector<std::vector<uint8_t>> before_;
  LaunchResult first_;
  bool has_kept_first_ = false;
  double usual_seconds_ = 0;
};

}  // namespace belay::engine
