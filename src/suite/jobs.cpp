#include "suite/jobs.h"

#include <algorithm>

#include "base/text.h"
#include "cases/case_search.h"
#include "cases/kit_file.h"

namespace belay::suite {
namespace {

using cases::FiledCase;

constexpr size_t kMaxListedNames = 40;

// A file that cannot be read stays, since it may hold a case of that name. So does a program.
Status keep_named(std::vector<Job>& jobs, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::any_of(
            jobs, [&](const Job& job) { return job.filed.name.empty() || is_chosen(job.filed.name, {name}); }))
      continue;
    const auto choices = mapped(std::span(jobs).first(std::min(jobs.size(), kMaxListedNames)),
                                [](const Job& job) { return job.filed.name; });
    return error("no case is named {}; choose from: {}{}", name, list_or_none(choices),
                 jobs.size() > choices.size() ? ", and more" : "");
  }
  std::erase_if(jobs, [&](const Job& job) { return !job.filed.name.empty() && !is_chosen(job.filed.name, names); });
  return {};
}

std::vector<FiledCase> cases_in(const fs::path& file, std::optional<size_t> most) {
  const bool is_kits = cases::is_kit_file(file);
  std::vector<FiledCase> found = is_kits ? cases::read_kit_file(file) : cases::read_case_file(file);
  if (!most || found.size() <= *most) return found;
  if (is_kits) std::ranges::stable_sort(found, {}, cases::kit_case_elements);
  found.resize(*most);
  return found;
}

// By the conventions of the libraries. Nothing for a file that is no test.
std::optional<Kind> kind_of(const fs::path& file, const fs::path& project) {
  const fs::path below = file.lexically_relative(project);
  const std::string name = file.filename();
  const auto lies_in = [&](const char* folder) { return std::ranges::count(below, folder) != 0; };
  const bool is_program = file.extension() == ".cpp" && (name.starts_with("test_") || name.starts_with("ts_"));
  if (*below.begin() == "examples") return is_program ? std::optional(Kind::kExamples) : std::nullopt;
  if (is_program && !lies_in("op_api") && (lies_in("op_host") || lies_in("op_kernel")))
    return lies_in("op_host") ? Kind::kHost : Kind::kKernel;
  const bool is_other = is_program || (name.starts_with("test_") && name.ends_with(".py")) ||
                        (name.starts_with("atk_") && name.ends_with(".json"));
  return is_other ? std::optional(Kind::kOthers) : std::nullopt;
}

void add_programs(const fs::path& project, std::vector<Job>& jobs) {
  if (!project::lies_in_library(project)) return;
  std::map<Kind, std::vector<fs::path>> by_kind;
  for (const char* folder : {"tests", "examples"}) {
    std::error_code ignored;
    for (const auto& entry : fs::recursive_directory_iterator(project / folder, ignored)) {
      if (const auto kind = kind_of(entry.path(), project)) by_kind[*kind].push_back(entry.path());
    }
  }
  for (auto& [kind, files] : by_kind) {
    std::ranges::sort(files);
    jobs.push_back({.kind = kind, .project = project, .files = files});
  }
}

// Each spelt in one way, whatever dots and slashes `path` has.
std::vector<fs::path> projects_under(const fs::path& path) {
  return mapped(project::projects_in(path), [](const fs::path& project) {
    const fs::path normal = project.lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
  });
}

// Each operator goes to one shard, which alone compiles it.
void keep_shard(std::vector<Job>& jobs, const SuiteRequest& request) {
  std::map<fs::path, size_t> numbers = operator_numbers(jobs);
  std::erase_if(jobs,
                [&](const Job& job) { return numbers[job.project] % request.shard_count != request.shard_index; });
}

}  // namespace

std::map<fs::path, size_t> operator_numbers(const std::vector<Job>& jobs) {
  std::map<fs::path, size_t> numbers;
  for (const Job& job : jobs) numbers.try_emplace(job.project, numbers.size());
  return numbers;
}

bool is_chosen(const std::string& name, const std::vector<std::string>& names) {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& wanted) {
           return name.starts_with(wanted) && (name.size() == wanted.size() || name[wanted.size()] == '/');
         });
}

Result<std::vector<Job>> jobs_of(const SuiteRequest& request) {
  std::vector<Job> jobs;
  for (const fs::path& path : request.paths) {
    const auto first = static_cast<ptrdiff_t>(jobs.size());
    const std::vector<fs::path> projects =
        request.base.project.empty() ? projects_under(path) : std::vector<fs::path>();
    // A program compares by itself, so a judge cannot trust it.
    for (const fs::path& project : request.base.is_judged ? std::vector<fs::path>() : projects)
      add_programs(project, jobs);
    const bool has_programs = jobs.begin() + first != jobs.end();
    for (const fs::path& file : BELAY_TRY(cases::find_case_files(path))) {
      fs::path project = request.base.project.empty() ? cases::project_of(file) : request.base.project;
      const auto same = std::ranges::find_if(projects, std::bind_front(is_inside, file.lexically_normal()));
      if (has_programs && same != projects.end()) project = *same;
      for (FiledCase& filed : cases_in(file, request.most_cases))
        jobs.push_back({Kind::kCases, project, std::move(filed)});
    }
    if (jobs.begin() + first == jobs.end()) {
      return error("there is no msopst case file under {}, nor any test that Belay knows; `belay sweep` needs none",
                   path.string());
    }
    if (has_programs) std::ranges::stable_sort(jobs.begin() + first, jobs.end(), {}, &Job::project);
  }
  std::erase_if(jobs, [&](const Job& job) { return !request.kinds.empty() && !request.kinds.contains(job.kind); });
  if (jobs.empty()) return error("there is no test of that kind");
  BELAY_TRY(keep_named(jobs, request.names));
  keep_shard(jobs, request);
  return jobs;
}

}  // namespace belay::suite
