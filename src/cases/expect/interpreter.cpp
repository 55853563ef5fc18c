#include "cases/expect/interpreter.h"

#include <csignal>

#include <map>
#include "base/environment.h"
#include "base/installation.h"
#include "base/text.h"
#include "cases/request.h"
#include "numeric/numeric.h"
#include "process/child.h"

namespace belay::cases {
namespace {

using process::Child;

constexpr double kStartSeconds = 120;

std::vector<std::string> candidates() {
  if (!environment("BELAY_PYTHON").empty()) return {environment("BELAY_PYTHON")};
  return mapped(split(environment("PATH"), ':'), [](const fs::path& folder) { return (folder / "python3").string(); });
}

struct Python {
  ~Python() { stop(); }

  Status start() {
    for (const std::string& program : candidates()) {
      auto started = Child::spawn({program, "-B", installation_prefix() / "share/belay/evaluate.py"},
                                  {Child::kLink, Child::kNothing, Child::kNothing});
      // The script speaks first, once it has NumPy.
      if (!started || !started->link.wait(kStartSeconds) || !started->link.receive()) continue;
      child = std::move(*started);
      return {};
    }
    return error("Python with NumPy, and {} has none; install it, name one in BELAY_PYTHON, or expect a .npy file",
                 environment("BELAY_PYTHON").empty() ? "python3" : environment("BELAY_PYTHON"));
  }

  void stop() {
    if (child.is_started()) kill(-child.id(), SIGKILL);
    child.end();
  }

  Child child;
  fs::path script;
};

}  // namespace

Array widened(const ArrayView& array, DataType dtype) {
  Array wide{{dtype, array.type.shape}};
  wide.bytes.resize(wide.type.bytes());
  numeric::convert(part_type(dtype), wide.bytes.data(), part_type(array.type.dtype), array.bytes.data(),
                   part_count(dtype, array.type.elements()));
  return wide;
}

PythonQuestion::PythonQuestion(std::string_view kind, const fs::path& script) {
  add(std::string(kind));
  if (!script.empty()) add((script_ = fs::absolute(script)).string());
}

void PythonQuestion::add(const ArrayView& array) {
  const DataType dtype = dtype_standing_for(array.type.dtype);
  add(spec_text({dtype, array.type.shape}));
  if (dtype != array.type.dtype) return add(std::string(as_text(widened(array, dtype).bytes)));
  parts_.push_back(as_text(array.bytes));
}

Result<PythonQuestion::Answer> PythonQuestion::ask(double timeout_seconds) const {
  // A forked process must not share its parent's.
  static std::map<pid_t, Python> by_process;
  Python& python = by_process[getpid()];
  if (!script_.empty() && std::exchange(python.script, script_) != script_) python.stop();
  if (!python.child.is_started()) BELAY_TRY(python.start());
  const process::Link& link = python.child.link;
  link.send(parts_);
  const bool in_time = link.wait(timeout_seconds);
  const auto reply = in_time ? link.receive() : std::nullopt;
  if (!reply) {
    python.stop();
    return Answer{in_time ? "Python ended without an answer"
                          : fmt::format("it is still running after {} s; if it is only slow, raise {}", timeout_seconds,
                                        Option{"timeout"})};
  }
  Answer answer{std::string(reply->front())};
  for (size_t i = 1; i + 1 < reply->size(); i += 2) {
    const auto spec = parse_output({"z", std::string((*reply)[i])});
    if (!spec) return Answer{spec.failure().message};
    answer.arrays.push_back({spec->type, {(*reply)[i + 1].begin(), (*reply)[i + 1].end()}});
  }
  return answer;
}

}  // namespace belay::cases
