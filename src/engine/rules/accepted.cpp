#include "engine/rules/accepted.h"

#include "engine/selection.h"
#include "findings/ignore_comments.h"
#include "findings/suppression_match.h"
#include "project/project_files.h"

namespace belay::engine {
namespace {

const std::vector<fs::path>& files_of(Workbench& workbench) {
  if (workbench.files) return *workbench.files;
  std::vector<fs::path>& files = workbench.files.emplace();
  for (std::error_code ignored; const fs::path& file : project::files_of(workbench.project)) {
    if (fs::is_regular_file(file, ignored)) files.push_back(file);
  }
  return files;
}

// In a project of several operators, only these are known to belong to the ones that run.
std::vector<fs::path> own_files(const Session& session) {
  const project::Project& project = session.project;
  std::vector<fs::path> files;
  const auto selected = select_operators(session);
  if (!selected) return files;
  for (const host::OperatorDescription* op : *selected) {
    files.push_back((project.root / op->place.file).lexically_normal());
    const auto kernel = project::find_kernel(project, op->type, "", op->general.kernel_file, op->general.kernel_entry);
    if (kernel) files.push_back(kernel->file->path);
  }
  return files;
}

}  // namespace

void check_comments(Session& session) {
  Workbench& workbench = session.workbench;
  if (!session.log.policy.heeds_author) return;
  if (!workbench.misspelt_comments) {
    std::vector<Finding>& findings = workbench.misspelt_comments.emplace();
    for (const fs::path& file : files_of(workbench))
      std::ranges::move(misspelt_comments(session.project.display_path(file), workbench.sources),
                        std::back_inserter(findings));
  }
  for (const Finding& finding : *workbench.misspelt_comments) session.add(finding);
}

void note_unused_entries(Session& session) {
  Workbench& workbench = session.workbench;
  if (session.log.policy.files.empty() || !workbench.host) return;
  const bool runs_all = workbench.host->description.operators.size() == 1;
  RunScope scope{runs_all ? std::vector{session.project.root} : own_files(session), files_of(workbench)};
  scope.seen.push_back(session.project.root);
  for (UnusedEntry& entry : entries_within(scope, session.log.policy, workbench.sources))
    session.log.ledger.add(std::move(entry));
}

}  // namespace belay::engine
