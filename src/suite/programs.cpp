#include "suite/programs.h"

#include <algorithm>

#include "base/text.h"
#include "engine/engine.h"
#include "findings/folding.h"
#include "project/library_folders.h"
#include "project/tokens.h"
#include "scaffold/aclnn_package.h"
#include "suite/test_run.h"
#include "toolchain/test_programs.h"

namespace belay::suite {
namespace {

using project::Project, project::TestTarget;

// Why a file of kOthers is not run, by a part of its path.
constexpr std::pair<std::string_view, std::string_view> kOtherTests[] = {
    {"op_api", "it tests a hand-written aclnn interface, which Belay does not build"},
    {"aicpu", "it tests a kernel for the AI CPU, which Belay does not run"},
    {"atk_", "it needs the vendor's ATK, and PyTorch on an NPU"},
    {".py", "it needs PyTorch on an NPU"},
    {"geir", "it needs CANN's graph engine"},
    {"graph", "it needs CANN's graph engine"},
    {"", "Belay does not know this kind of test"}};

Result<host::LibraryDescription> describe(const fs::path& folder, const cases::Request& base) {
  engine::Workbench workbench(BELAY_TRY(project::open_project(folder, base.choices())));
  engine::Session session(base, workbench);
  const host::LibraryDescription* library = BELAY_TRY(engine::describe(session));
  if (library != nullptr) return *library;
  session.log.account_for_early_end();
  return Error{to_string(session.log.findings.at(0))};
}

class Programs {
 public:
  Programs(const Job& job, const SuiteRequest& request) : job_(job), request_(request), base_(request.base) {
    base_.output_descriptor = -1;
    for (const fs::path& file : job.files) left_.push_back(real_path(file));
  }

  std::vector<Verdict> run() {
    const Status status = job_.kind == Kind::kOthers     ? Status()
                          : job_.kind == Kind::kExamples ? run_examples()
                                                         : run_gtests();
    for (const fs::path& file : Paths(left_)) {
      const auto* other = std::ranges::find_if(kOtherTests, [&](const auto& row) {
        return file.lexically_relative(real_path(job_.project)).native().find(row.first) != std::string::npos;
      });
      const bool is_gtest = job_.kind == Kind::kHost || job_.kind == Kind::kKernel;
      if (!status) {
        add({file}, status.failure());
      } else if (request_.names.empty()) {
        skip(file, is_gtest ? fmt::format("the library's build leaves it out for {}", list_or_none(families_))
                            : std::string(other->second));
      }
    }
    return std::move(verdicts_);
  }

 private:
  using Paths = std::vector<fs::path>;

  // The file that has the test, by its name.
  static fs::path file_of(const std::string& test, const Paths& files) {
    const std::vector<std::string_view> parts = split(test, '.');
    const auto has_it = [&](const fs::path& file) {
      const auto text = read_file(file);
      return text && !parts.empty() && text->find(split(parts[0], '/').back()) != std::string::npos &&
             text->find(split(parts.back(), '/')[0]) != std::string::npos;
    };
    const auto found = files.size() == 1 ? files.end() : std::ranges::find_if(files, has_it);
    return found == files.end() ? files[0] : *found;
  }

  // A test's own failure is left out if Belay has found its cause.
  Status weigh(Verdict& verdict) const {
    if (verdict.findings.empty()) return {};
    SourceLines sources(verdict.project_root);
    FindingLog log(base_.policy, sources);
    BELAY_TRY(log.policy.read_files(verdict.project_root));
    for (const Finding& finding : verdict.findings) {
      if (finding.rule != rule::kTestFailed || !has_error(log.findings)) log.add(finding);
    }
    fold_consequences(log.findings);
    log.ledger.keep_only_stale();
    verdict.findings = std::move(log.findings);
    verdict.ledger = std::move(log.ledger);
    if (has_error(verdict.findings)) verdict.skipped.clear();
    return {};
  }

  void add(const Paths& files, Result<std::vector<Verdict>> verdicts) {
    if (!verdicts) verdicts = std::vector{Verdict{.error = verdicts.failure().message}};
    if (verdicts->empty() && request_.names.empty()) verdicts->push_back({.skipped = "it holds no test"});
    for (Verdict& verdict : *verdicts) {
      const fs::path file = file_of(verdict.name, files);
      verdict.suite = job_.project / file.lexically_relative(real_path(job_.project));
      verdict.project_root = real_path(job_.project);
      if (verdict.name.empty()) verdict.name = file.filename();
      if (const Status weighed = weigh(verdict); !weighed) verdict.error = weighed.failure().message;
      verdicts_.push_back(std::move(verdict));
    }
    std::erase_if(left_, [&](const fs::path& file) { return std::ranges::count(files, file) != 0; });
  }

  void skip(const fs::path& file, std::string reason) {
    add({file}, std::vector{Verdict{.skipped = std::move(reason)}});
  }

  // A library builds some tests for only one family.
  Status run_gtests() {
    families_ = base_.soc.empty() ? project::families_named_by(job_.project) : std::vector{base_.soc};
    if (families_.empty()) families_.emplace_back("ascend910b");
    for (const std::string& family : families_) {
      if (left_.empty()) break;
      base_.soc = family;
      const Project project = BELAY_TRY(project::open_project(job_.project, base_.choices(), true));
      for (const TestTarget& target :
           project.settings.library ? project.settings.library->tests : std::vector<TestTarget>()) {
        Paths files(target.cases.sources.begin(), target.cases.sources.end());
        std::erase_if(files, [&](const fs::path& file) { return std::ranges::count(left_, file) == 0; });
        if (files.empty()) continue;
        target.kernel_soc.empty() ? run_host_tests(project, target, files) : run_kernel_tests(project, target, files);
      }
    }
    for (const fs::path& file : job_.kind == Kind::kHost ? left_ : Paths()) BELAY_TRY(run_unlisted(file));
    return {};
  }

  // The library never builds it, so it may well be stale.
  Status run_unlisted(const fs::path& file) {
    const auto family = std::ranges::find_if(
        families_, [&](const std::string& each) { return !project::lies_in_other_arch(file, **arch::find_soc(each)); });
    if (family == families_.end() || !project::has_word(project::tokenize(BELAY_TRY(read_file(file))), "TEST_F"))
      return {};
    base_.soc = *family;
    const Project project = BELAY_TRY(project::open_project(job_.project, base_.choices(), true));
    if (!project.settings.library) return {};
    const TestTarget& target = project.settings.library->unlisted_tests;
    if (const auto program = toolchain::build_host_tests(project, target, {file}))
      run_built(program, project, target, {file});
    return {};
  }

  void run_built(const Result<fs::path>& program, const Project& project, const TestTarget& target,
                 const Paths& files) {
    if (!program) return add(files, program.failure());
    add(files,
        run_tests({*program, target.run_folder, true, !target.kernel_soc.empty(), request_.most_cases, request_.names},
                  project, base_));
  }

  // One that does not compile must not hold up the others.
  void run_host_tests(const Project& project, const TestTarget& target, const Paths& files) {
    std::vector<std::string> sources = target.cases.sources;
    std::erase_if(sources, [&](const fs::path& source) {
      return source.filename().native().starts_with("test_") && std::ranges::count(files, source) == 0;
    });
    const Result<fs::path> program = toolchain::build_host_tests(project, target, sources);
    const auto is_blamed = [&](const fs::path& file) {
      return program.failure().message.find(file) != std::string::npos;
    };
    if (program || files.size() == 1 || std::ranges::none_of(files, is_blamed))
      return run_built(program, project, target, files);
    for (const fs::path& file : files) run_host_tests(project, target, {file});
  }

  void run_kernel_tests(const Project& project, const TestTarget& target, const Paths& files) {
    const auto library = describe(job_.project, base_);
    run_built(library ? toolchain::build_kernel_tests(project, target, *library) : library.failure(), project, target,
              files);
  }

  // Belay generates an interface only where CANN would.
  Status run_examples() {
    const Project project = BELAY_TRY(project::open_project(job_.project, base_.choices()));
    for (const fs::path& file : Paths(left_)) {
      const std::string name = file.filename();
      if (name.find("aclnn") == std::string::npos || !is_chosen(name, request_.names)) continue;
      const std::string text = BELAY_TRY(read_file(file));
      std::vector<std::string> headers;
      for (const fs::path header : project::included_names(text)) {
        if (header.filename().native().starts_with("aclnn_")) headers.push_back(header.filename());
      }
      const auto is_hand_written = [&](const std::string& header) {
        return !cache::matches_of(project.root / header, true).empty();
      };
      if (!project.settings.library || !project.settings.library->generates_interface ||
          std::ranges::any_of(headers, is_hand_written)) {
        skip(file, "it calls a hand-written aclnn interface, which Belay does not build");
      } else {
        add({file}, run_example(project, file, headers));
      }
    }
    return {};
  }

  Result<std::vector<Verdict>> run_example(const Project& project, const fs::path& file,
                                           const std::vector<std::string>& headers) {
    const ScratchDirectory home = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
    const std::string soc = base_.soc.empty() ? project.family : base_.soc;
    const Paths written = BELAY_TRY(scaffold::write_aclnn_package(
        {.projects = {project.root}, .home = home.path(), .soc = soc, .third_party = base_.third_party}));
    for (const std::string& header : headers) {
      if (std::ranges::count(mapped(written, &fs::path::filename), fs::path(header)) == 0)
        return std::vector{Verdict{.skipped = fmt::format("it also needs {}, of another operator", header)}};
    }
    const fs::path program = home.path() / "example";
    BELAY_TRY(toolchain::build_example(file, written[0].parent_path().parent_path(), soc, program));
    auto verdicts = BELAY_TRY(run_tests({.program = program, .is_gtest = false, .has_kernels = true}, project, base_));
    for (Verdict& verdict : verdicts) verdict.is_uncompared = true;
    return verdicts;
  }

  const Job& job_;
  const SuiteRequest& request_;
  cases::Request base_;
  Paths left_;  // that have no verdict yet
  std::vector<std::string> families_;
  std::vector<Verdict> verdicts_;
};

}  // namespace

std::vector<Verdict> run_programs(const Job& job, const SuiteRequest& request) { return Programs(job, request).run(); }

}  // namespace belay::suite
