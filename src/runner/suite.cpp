#include "runner/suite.h"

#include <algorithm>
#include <chrono>
#include <list>

#include "base/text.h"
#include "runner/case_file.h"
#include "runner/command_line.h"
#include "runner/host_library.h"
#include "runner/json.h"
#include "runner/run_case.h"
#include "runner/worker_pool.h"

namespace belay::runner {
namespace {

struct Entry {
  FiledCase filed;
  fs::path project;
};

class Server {
 public:
  explicit Server(const Request& base) : base_(base) {}

  // The verdict's findings, error and time.
  Verdict run(const Entry& entry) {
    const auto start = std::chrono::steady_clock::now();
    auto findings = findings_of(entry);
    return {.findings = findings ? std::move(*findings) : std::vector<Finding>(),
            .error = findings ? "" : findings.failure().message,
            .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
  }

 private:
  Result<std::vector<Finding>> findings_of(const Entry& entry) {
    if (!entry.filed.error.empty()) return Error{entry.filed.error};
    if (entry.project.empty())
      return error("no folder above it has op_host; name the project with `belay run DIR --cases FILE`");
    if (entry.project != project_ || !workbench_) {
      project_ = entry.project;
      host_error_.reset();
      workbench_.reset();
      workbench_.emplace(BELAY_TRY(toolchain::open_project(project_, base_.compiler_flags)));
    }
    if (host_error_) return *host_error_;
    Request base = base_;
    base.project = project_;
    base.output_descriptor = -1;
    Session opening(base, *workbench_);
    const auto library = HostLibrary::open(opening);
    if (!library) return host_error_.emplace(library.failure());
    if (!*library) {
      opening.account_for_early_end();
      return opening.findings;
    }

    const Request request = BELAY_TRY(request_for(entry.filed, workbench_->host->description, base));
    Report report = BELAY_TRY(carry_out(*workbench_, request, Goal::kRun));
    if (report.shape_refusal) return *report.shape_refusal;
    return std::move(report.findings);
  }

  const Request& base_;
  fs::path project_;
  std::optional<Workbench> workbench_;
  std::optional<Error> host_error_;
};

Result<std::vector<Entry>> entries_of(const SuiteRequest& request) {
  std::vector<Entry> entries;
  std::vector<std::string> passed_over;
  for (const fs::path& path : request.paths) {
    const std::vector<fs::path> files = BELAY_TRY(find_case_files(path));
    if (files.empty()) return error("there is no msopst case file under {}", path.string());
    for (const fs::path& file : files) {
      const fs::path project = request.base.project.empty() ? toolchain::project_above(file) : request.base.project;
      for (FiledCase& filed : read_case_file(file)) {
        const auto is_named = [&](const std::string& name) {
          return filed.name == name || filed.name.starts_with(name + "/");
        };
        if (request.names.empty() || filed.op_type.empty() || std::ranges::any_of(request.names, is_named)) {
          entries.push_back({std::move(filed), project});
        } else {
          passed_over.push_back(filed.name);
        }
      }
    }
  }
  if (entries.empty()) return error("no case has that name; choose from: {}", list_or_none(passed_over));
  return entries;
}

Verdict label(Verdict verdict, const Entry& entry, Request base) {
  base.project = entry.project.empty() ? "DIR" : entry.project;
  verdict.suite = entry.filed.file.string();
  verdict.name = entry.filed.name;
  verdict.project_root = fs::absolute(entry.project.empty() ? "." : entry.project).lexically_normal();
  verdict.compares_outputs = entry.filed.reference.has_value();
  verdict.command = fmt::format("{} --cases {} --case {}", command_line_of(base, "run"), shell_quote(verdict.suite),
                                shell_quote(verdict.name));
  return verdict;
}

}  // namespace

Result<std::vector<Verdict>> run_suite(const SuiteRequest& request) {
  const std::vector<Entry> entries = BELAY_TRY(entries_of(request));
  if (!request.base.soc.empty()) BELAY_TRY(arch::find_soc(request.base.soc));
  const size_t workers = std::clamp<size_t>(request.base.jobs, 1, entries.size());
  Request base = request.base;
  base.jobs = std::max<size_t>(base.jobs / workers, 1);
  Server server(base);
  WorkerPool pool(workers,
                  [&](std::string_view index) { return encode(server.run(entries[*parse_number<size_t>(index)])); });

  // A project's first case compiles its host side, so the others wait for that.
  std::map<fs::path, bool> has_built;
  const auto can_begin = [&](size_t index) {
    return !has_built.contains(entries[index].project) || has_built[entries[index].project];
  };
  std::list<size_t> waiting;
  for (size_t i = 0; i < entries.size(); ++i) waiting.push_back(i);
  std::map<size_t, Verdict> ended;
  std::vector<Verdict> verdicts;
  while (verdicts.size() < entries.size()) {
    for (auto next = waiting.begin();
         pool.has_room() && (next = std::ranges::find_if(waiting, can_begin)) != waiting.end();) {
      has_built.try_emplace(entries[*next].project, false);
      BELAY_TRY(pool.ask(*next, std::to_string(*next)));
      waiting.erase(next);
    }
    const WorkerPool::Answer answer = pool.wait();
    has_built[entries[answer.ticket].project] = true;
    const auto verdict = answer.reply ? decode<Verdict>(*answer.reply) : error("the process that ran the case died");
    ended[answer.ticket] =
        label(verdict ? *verdict : Verdict{.error = verdict.failure().message}, entries[answer.ticket], request.base);
    while (auto next = ended.extract(verdicts.size())) {
      verdicts.push_back(std::move(next.mapped()));
      if (request.on_verdict) request.on_verdict(verdicts.back());
    }
  }
  return verdicts;
}

std::string_view status_of(const Verdict& verdict) {
  return !verdict.error.empty() ? "error" : has_error(verdict.findings) ? "failed" : "passed";
}

std::string_view status_of(const std::vector<Verdict>& verdicts) {
  for (const std::string_view status : {"failed", "error"}) {
    if (std::ranges::any_of(verdicts, [&](const Verdict& verdict) { return status_of(verdict) == status; }))
      return status;
  }
  return "passed";
}

std::string to_text(const Verdict& verdict) {
  const std::string_view status = status_of(verdict);
  std::string text = fmt::format(
      "{:7}{}: {}{}\n", upper_case(status), verdict.suite, verdict.name,
      status == "passed" && !verdict.compares_outputs ? " (outputs not compared: it has no reference)" : "");
  SourceLines sources(verdict.project_root);
  for (const Finding& finding : verdict.findings) text += to_text(finding, sources);
  if (!verdict.error.empty()) text += fmt::format("       {}\n", trim(verdict.error));
  return status == "failed" ? text + fmt::format("       to reproduce: {}\n", verdict.command) : text;
}

std::string summary_text(const std::vector<Verdict>& verdicts) {
  std::map<std::string_view, size_t> counts;
  for (const Verdict& verdict : verdicts) ++counts[status_of(verdict)];
  return fmt::format("\n{}: {} passed, {} failed, {} could not be run\n",
                     status_of(verdicts) == "error" ? "INCOMPLETE" : upper_case(status_of(verdicts)), counts["passed"],
                     counts["failed"], counts["error"]);
}

std::string to_json(const std::vector<Verdict>& verdicts, const std::string& command) {
  Json json{{"format", kFormatVersion},
            {"status", status_of(verdicts)},
            {"cases", Json::array()},
            {"findings", Json::array()}};
  for (const Verdict& verdict : verdicts) {
    Json entry{{"file", verdict.suite},        {"name", verdict.name},
               {"status", status_of(verdict)}, {"compared", verdict.compares_outputs},
               {"seconds", verdict.seconds},   {"findings", Json::array()},
               {"command", verdict.command}};
    if (!verdict.error.empty()) entry["error"] = verdict.error;
    if (!verdict.error.empty() && json["status"] == "error") json.emplace("error", verdict.error);
    for (const Finding& finding : verdict.findings)
      json["findings"].emplace_back(entry["findings"].emplace_back(finding_json(finding)))["case"] = verdict.name;
    json["cases"].push_back(std::move(entry));
  }
  json["command"] = command;
  return dump(json);
}

}  // namespace belay::runner
