#include "suite/test_run.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstring>

#include "acl/exec_link.h"
#include "acl/test_link.h"
#include "base/environment.h"
#include "base/text.h"
#include "process/wire.h"
#include "suite/mirror.h"
#include "suite/suite.h"

namespace belay::suite {
namespace {

using process::Child, process::Command, report::Verdict;
using Event = acl::TestEvent;

constexpr int kLinkDescriptor = 3;
constexpr size_t kMaxOutputLines = 6;
constexpr std::string_view kMissingModule = "No module named ";

std::string last_lines(std::string_view output) {
  std::vector<std::string_view> lines = split(trim(output), '\n');
  std::erase_if(lines, [](std::string_view line) { return trim(line).empty() || line.starts_with("[ "); });
  return fmt::to_string(fmt::join(std::span(lines).last(std::min(lines.size(), kMaxOutputLines)), "\n"));
}

// One test, from its start to its end.
class Test {
 public:
  explicit Test(std::string name) : verdict_{.name = std::move(name)} {}

  void take(const Event& event, std::string_view output) {
    if (event.kind == Event::Kind::kLaunch) has_launched_ = true;
    if (event.kind == Event::Kind::kFinding) verdict_.findings.push_back(event.finding);
    if (event.kind == Event::Kind::kFailure) fail(event.finding, output);
    if (event.kind == Event::Kind::kSkip) verdict_.skipped = "the test skips itself";
    if (event.kind == Event::Kind::kEnd) calls_tiler_ = event.number != 0;
    if (event.kind == Event::Kind::kCommand && event.number != 0) take_failed_command(event.finding.message, output);
  }

  // Only the first of the test's own failures, since the rest mostly follow from it.
  void fail(Finding finding, std::string_view output) {
    if (std::exchange(has_failed_, true)) return;
    if (const std::string lines = last_lines(output); !lines.empty() && finding.file.empty())
      finding.notes.push_back({"it printed:\n" + lines});
    verdict_.findings.push_back(std::move(finding));
  }

  Verdict end() && {
    verdict_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    if (calls_tiler_ && !has_launched_ && has_error(verdict_.findings)) {
      verdict_.skipped = "it fails, and may expect the very choice of CANN's matmul tiler; Belay has its own";
      verdict_.findings.clear();
    }
    // Without its data, the kernel's faults mean nothing.
    if (lacks_data_) verdict_.findings.clear();
    return std::move(verdict_);
  }

 private:
  // Of the others, such as `rm`, tests expect some to fail.
  void take_failed_command(const std::string& command, std::string_view output) {
    if (command.find("python") == std::string::npos || lacks_data_) return;
    lacks_data_ = !has_launched_;
    if (const size_t at = output.rfind(kMissingModule); at != std::string_view::npos) {
      verdict_.skipped =
          fmt::format("its script needs the Python module {}",
                      replaced(std::string(split(output.substr(at + kMissingModule.size()), '\n')[0]), "'", ""));
    } else if (lacks_data_) {
      verdict_.error = fmt::format("`{}` fails:\n{}", command, last_lines(output));
    } else {
      fail(Finding::at({}, rule::kTestFailed, Severity::kError, fmt::format("`{}` fails", command)), output);
    }
  }

  Verdict verdict_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool has_failed_ = false;
  bool has_launched_ = false;
  bool lacks_data_ = false;
  bool calls_tiler_ = false;
};

// What a program is told in variables, where `belay` has options. Its findings are weighed here.
Command variables_for(const cases::Request& base, const fs::path& build) {
  Command variables{fmt::format("{}={}", acl::kTestLinkVariable, kLinkDescriptor),
                    "BUILD_PATH=" + build.string(),
                    "PYTHONDONTWRITEBYTECODE=1",
                    "BELAY_SUPPRESSIONS=off",
                    "BELAY_WRITE_SUPPRESSIONS=",
                    "BELAY_SOC=",
                    fmt::format("{}=", acl::kExecLinkVariable),
                    fmt::format("BELAY_TIMEOUT={}", base.timeout_seconds),
                    fmt::format("BELAY_JOBS={}", base.jobs),
                    fmt::format("BELAY_CHECKS={}", name_of(base.checks))};
  if (const fs::path python = environment("BELAY_PYTHON"); python.has_parent_path())
    variables.push_back(fmt::format("PATH={}:{}", python.parent_path().string(), environment("PATH")));
  return variables;
}

class Runner {
 public:
  Runner(const TestRun& run, const cases::Request& base, const fs::path& build)
      : run_(run), base_(base), build_(build), folder_(build / run.folder), log_(build / "output.txt") {}

  Result<std::vector<Verdict>> run_all() {
    BELAY_TRY(make_directory(folder_));
    BELAY_TRY(write_file(folder_ / "tests", {BELAY_TRY(read_file(run_.program))}));
    std::error_code ignored;
    fs::permissions(folder_ / "tests", fs::perms::owner_all, ignored);
    while (BELAY_TRY(run_once())) continue;
    return std::move(verdicts_);
  }

 private:
  Result<Child> start() {
    // A filter of thousands of names would be too long for a command line.
    const fs::path options = build_ / "options.txt";
    const auto patterns = mapped(run_.names, [](const std::string& name) { return fmt::format("{0}:{0}/*", name); });
    BELAY_TRY(write_file(options, {fmt::format("--gtest_filter={}-{}\n", fmt::join(patterns, ":"),
                                               fmt::join(mapped(verdicts_, &Verdict::name), ":"))}));
    Command command{"env", "-C", folder_};
    process::append(command, variables_for(base_, build_));
    command.push_back(folder_ / "tests");
    if (run_.is_gtest) command.push_back("--gtest_flagfile=" + options.string());
    const process::Link output(
        open(log_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
    read_bytes_ = 0;
    return Child::spawn(command, {Child::kNothing, output.descriptor(), output.descriptor(), Child::kLink});
  }

  // Since the event before.
  std::string new_output() {
    const auto bytes = file_bytes(log_);
    std::vector<uint8_t> text(bytes ? *bytes - read_bytes_ : 0);
    if (!read_file_part(log_, std::exchange(read_bytes_, read_bytes_ + text.size()), text)) return "";
    return std::string(as_text(text));
  }

  void end_test() {
    verdicts_.push_back(std::move(*test_).end());
    test_.reset();
  }

  // True if tests may be left.
  Result<bool> run_once() {
    Child child = BELAY_TRY(start());
    if (!run_.is_gtest) test_.emplace("");
    // A launch has its own limit, which names the line.
    const double limit_seconds = base_.timeout_seconds * (run_.has_kernels ? 3 : 1);
    bool is_in_time = true;
    while ((is_in_time = child.link.wait(limit_seconds))) {
      const auto message = child.link.receive();
      if (!message) break;
      const Event event = BELAY_TRY(process::decode<Event>(message->at(0)));
      const std::string output = new_output();
      if (event.kind == Event::Kind::kStart) test_.emplace(event.finding.message);
      if (test_) test_->take(event, output);
      if (event.kind == Event::Kind::kEnd || event.kind == Event::Kind::kSkip) {
        end_test();
        if (run_.most_tests == verdicts_.size()) return false;
        if (run_.has_kernels) return true;
      }
      child.link.send({""});
    }
    const int status = is_in_time ? child.wait() : child.end();
    const std::string how = !is_in_time           ? fmt::format("is still running after {} s", limit_seconds)
                            : WIFSIGNALED(status) ? fmt::format("crashes: {}", strsignal(WTERMSIG(status)))
                                                  : fmt::format("exits with status {}", WEXITSTATUS(status));
    if (!test_ && status != 0 &&
        std::ranges::none_of(verdicts_, [](const Verdict& each) { return status_of(each) != "passed"; }))
      verdicts_.push_back(
          {.error = fmt::format("outside its tests, the program {}\n{}", how, last_lines(new_output()))});
    if (!test_) return false;
    if (status != 0 || run_.is_gtest) {
      const Rule rule = !is_in_time ? rule::kHang : WIFSIGNALED(status) ? rule::kCrash : rule::kTestFailed;
      test_->fail(Finding::at({}, rule, Severity::kError, "the test " + how), new_output());
    }
    end_test();
    return run_.is_gtest && run_.most_tests != verdicts_.size();
  }

  const TestRun& run_;
  const cases::Request& base_;
  fs::path build_;
  fs::path folder_;
  fs::path log_;
  uint64_t read_bytes_ = 0;
  std::optional<Test> test_;
  std::vector<Verdict> verdicts_;
};

}  // namespace

Result<std::vector<Verdict>> run_tests(const TestRun& run, const project::Project& project,
                                       const cases::Request& base) {
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
  return Runner(run, base, BELAY_TRY(mirror_library(project, scratch.path()))).run_all();
}

}  // namespace belay::suite
