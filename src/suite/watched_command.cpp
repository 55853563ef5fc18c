#include "suite/watched_command.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <list>
#include <thread>

#include "acl/exec_link.h"
#include "base/environment.h"
#include "base/installation.h"
#include "base/text.h"
#include "cases/judged_case.h"
#include "findings/policy_variables.h"
#include "process/meeting_point.h"
#include "process/wire.h"
#include "project/tokens.h"

namespace belay::suite {
namespace {

using Variables = std::map<std::string, std::string>;
using acl::ExecEvent;

// What a program is told in variables, where `belay` has options. A judge leaves none to others.
Result<Variables> conduct_variables(const WatchRequest& request) {
  const cases::Request& conduct = request.conduct;
  Variables variables = BELAY_TRY(variables_of(conduct.policy));
  variables["BELAY_SOC"] = conduct.soc;
  variables["BELAY_CHECKS"] = conduct.checks == check::Level::kOn ? "" : check::name_of(conduct.checks);
  variables["BELAY_FAST_PATH"] = conduct.fast_path ? "" : "off";
  variables["BELAY_JOBS"] = request.chooses_jobs ? fmt::to_string(conduct.jobs) : "";
  variables["BELAY_TIMEOUT"] = request.chooses_timeout ? fmt::to_string(conduct.timeout_seconds) : "";
  variables["BELAY_SEED"] = conduct.is_judged || request.chooses_seed ? fmt::to_string(conduct.seed) : "";
  if (!conduct.is_judged) std::erase_if(variables, [](const auto& variable) { return variable.second.empty(); });
  return variables;
}

Status enter_machine(const WatchRequest& request) {
  std::vector<scaffold::CannHome::Variable> variables = BELAY_TRY(cached_home(request.package)).variables();
  variables.push_back({"PYTHONPATH", installation_prefix() / "lib/belay/python", true});
  variables.push_back({"BELAY_CACHE_DIR", fs::absolute(cache_directory())});
  if (environment("CMAKE_TOOLCHAIN_FILE").empty())
    variables.push_back({"CMAKE_TOOLCHAIN_FILE", installation_prefix() / "lib/belay/toolchain.cmake"});
  // Builds ask this where they would ask the driver.
  const std::string soc =
      lower_case(BELAY_TRY(arch::find_soc(request.conduct.soc.empty() ? "ascend910b" : request.conduct.soc))->name);
  setenv("SOC_VERSION", soc.c_str(), request.conduct.soc.empty() ? 0 : 1);
  // An isolated build would not see torch_npu. For pip, 0 turns the isolation off.
  setenv("PIP_NO_BUILD_ISOLATION", "0", 0);
  for (const auto& [name, value, is_search_path] : variables) {
    const std::string rest = is_search_path ? environment(name.c_str()) : "";
    setenv(name.c_str(), (rest.empty() ? value : fmt::format("{}:{}", value, rest)).c_str(), 1);
  }
  return {};
}

// Takes the events of all the processes that join, on a thread of its own.
class Listener {
 public:
  Listener(const process::MeetingPoint& point, const acl::ExecGreeting& greeting)
      : point_(point), greeting_(process::encode(greeting)), thread_([this] { listen(); }) {}

  // With what has been sent so far.
  std::vector<ExecEvent> end() {
    eventfd_write(ending_.descriptor(), 1);
    thread_.join();
    return std::move(events_);
  }

 private:
  void listen() {
    for (bool is_busy = true, is_ending = false; is_busy || !is_ending;) {
      std::vector<pollfd> waiting{{ending_.descriptor(), POLLIN, 0}, {point_.descriptor(), POLLIN, 0}};
      for (const process::Link& link : links_) waiting.push_back({link.descriptor(), POLLIN, 0});
      const int ready_count = TEMP_FAILURE_RETRY(poll(waiting.data(), waiting.size(), -1));
      is_ending = waiting[0].revents != 0;
      is_busy = ready_count > 1;
      links_.remove_if([&, next = waiting.begin() + 2](const process::Link& link) mutable {
        return (next++)->revents != 0 && !take_event(link);
      });
      std::optional<process::Link> link = waiting[1].revents != 0 ? point_.accept() : std::nullopt;
      if (link && link->send({greeting_})) links_.push_back(std::move(*link));
    }
  }

  bool take_event(const process::Link& link) {
    const auto message = link.receive();
    if (!message) return false;
    Result<ExecEvent> event = process::decode<ExecEvent>(message->front());
    events_.push_back(event ? std::move(*event)
                            : ExecEvent{ExecEvent::Kind::kOwnFailure, {.message = event.failure().message}});
    return true;
  }

  const process::MeetingPoint& point_;
  std::string greeting_;
  process::Link ending_{eventfd(0, EFD_CLOEXEC)};
  std::list<process::Link> links_;
  std::vector<ExecEvent> events_;
  std::thread thread_;
};

// The command decides what an interrupt means: pytest reports, and an interactive Python goes on.
int wait_with_interrupts(process::Child& child) {
  static pid_t command = 0;
  command = child.id();
  struct sigaction action {};
  struct sigaction previous {};
  // A terminal has sent its own to the command already.
  action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    if (info->si_code != SI_KERNEL) kill(command, signal);
  };
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGINT, &action, &previous);
  const int status = child.wait();
  sigaction(SIGINT, &previous, nullptr);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void take_events(const std::vector<ExecEvent>& events, Watched& watched) {
  report::Verdict& verdict = watched.verdict;
  for (const ExecEvent& event : events) {
    if (event.kind == ExecEvent::Kind::kLedger) verdict.ledger.add(event.ledger);
    if (event.kind == ExecEvent::Kind::kOwnFailure) verdict.error = event.finding.message;
    if (event.kind == ExecEvent::Kind::kFinding && merge(verdict.findings, event.finding) && event.is_hidden)
      watched.hidden.push_back(event.finding);
  }
  if (watched.status != 0) verdict.ledger.keep_only_stale();
}

void reject(Watched& watched, const Finding& finding) {
  watched.verdict.findings.push_back(watched.hidden.emplace_back(finding));
}

void reject(Watched& watched, std::string message) {
  reject(watched, Finding::at({}, rule::kCandidateRejected, Severity::kError, std::move(message)));
}

bool is_candidates_fault(const WatchRequest& request, const Error& failure) {
  const scaffold::AclnnRequest& package = request.package;
  return cases::is_candidates_fault(failure) && project::is_identifier(package.vendor) &&
         (package.soc.empty() || arch::find_soc(package.soc)) && !package.projects.empty() &&
         std::ranges::all_of(package.projects, [](const fs::path& folder) { return fs::is_directory(folder); });
}

void judge(const WatchRequest& request, bool has_launched, Watched& watched) {
  report::Verdict& verdict = watched.verdict;
  const scaffold::AclnnRequest& package = request.package;
  for (const fs::path& folder : package.projects) {
    for (const fs::path& root : project::projects_in(folder)) {
      // One that cannot be opened cannot be run either.
      const Result<project::Project> project = project::open_project(root, {{}, package.soc, package.third_party});
      if (const auto evasion = project ? cases::evasion_in(*project) : std::nullopt) reject(watched, *evasion);
    }
  }
  if (watched.status == 0 && !has_launched && !has_error(verdict.findings))
    reject(watched, "the command has launched no kernel");
  report::Fault fault = report::fault_of(verdict.findings, !verdict.error.empty());
  // The command compares, so its failure is the candidate's.
  if (fault == report::Fault::kNobodys && watched.status != 0) fault = report::Fault::kCandidates;
  verdict.judgement = {request.conduct.seed, fault};
}

}  // namespace

Result<Watched> watch_command(const WatchRequest& request) {
  const cases::Request& conduct = request.conduct;
  const auto start = std::chrono::steady_clock::now();
  BELAY_TRY(Policy(conduct.policy).read_files(real_path(".")));  // a bad file is refused once, before the command runs
  const Variables variables = BELAY_TRY(conduct_variables(request));
  const process::MeetingPoint point = BELAY_TRY(process::MeetingPoint::open());
  Watched watched{.verdict = {.suite = "exec",
                              .name = fmt::to_string(fmt::join(mapped(request.command, shell_quote), " ")),
                              .project_root = real_path(".")}};
  std::vector<ExecEvent> events;
  if (const Status entered = enter_machine(request)) {
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    setenv(acl::kExecLinkVariable, point.name().c_str(), 1);
    process::Child child = BELAY_TRY(process::Child::spawn(request.command, {STDIN_FILENO, conduct.output_descriptor}));
    Listener listener(point, {conduct.is_judged ? variables : Variables(), acl::error_stream_identity()});
    watched.status = wait_with_interrupts(child);
    events = listener.end();
    take_events(events, watched);
  } else if (conduct.is_judged && is_candidates_fault(request, entered.failure())) {
    reject(watched, entered.failure().message);
  } else {
    return entered.failure();
  }
  watched.verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (conduct.is_judged)
    judge(request, std::ranges::count(events, ExecEvent::Kind::kLaunch, &ExecEvent::kind) != 0, watched);
  return watched;
}

}  // namespace belay::suite
