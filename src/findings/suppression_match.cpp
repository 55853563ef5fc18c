#include "findings/suppression_match.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "findings/statements.h"

namespace belay {
namespace {

// A wrong result, a slip in a comment, and what ends a run. A list that a run writes must not hide these.
constexpr Rule kNeverDrafted[] = {rule::kCrash,      rule::kCrossCoreDeadlock, rule::kHang,       rule::kOutputMismatch,
                                  rule::kTestFailed, rule::kUnexpectedPass,    rule::kUnknownRule};

// Nothing if it is not there in any letter case.
std::optional<fs::path> find_below(fs::path path, const fs::path& relative) {
  std::error_code ignored;
  for (const fs::path& name : relative) {
    if (fs::exists(path / name, ignored)) {
      path /= name;
      continue;
    }
    std::vector<std::string> names;
    for (fs::directory_iterator each(path, ignored), end; each != end; each.increment(ignored))
      names.push_back(each->path().filename());
    const std::optional<size_t> index = find_name(names, name.native());
    if (!index) return std::nullopt;
    path /= names[*index];
  }
  return path.lexically_normal();
}

// A file that the user names may lie anywhere, so its paths may also begin at the project.
std::optional<fs::path> path_in(const Suppression& entry, const Policy::ReadFile& file, const SourceLines& sources) {
  const auto beside = find_below(file.contents->path.parent_path(), entry.file);
  return beside || !file.is_named ? beside : find_below(sources.root(), entry.file);
}

// And they may be only the end of a path, since a program has no project.
bool is_end_of(const fs::path& whole, const Suppression& entry, const Policy::ReadFile& file) {
  return file.is_named && lower_case(whole.native()).ends_with("/" + lower_case(entry.file));
}

bool lies_in(const fs::path& path, const fs::path& place) {
  return is_inside(path, place) || is_inside(real_path(path), real_path(place));
}

bool is_for_operators(const Suppression& entry, const Policy& policy) {
  return entry.op.empty() || std::ranges::count(policy.operators, letters_of(entry.op), letters_of) != 0;
}

// A finding says "output y", or "output y[2]" for one of a list.
bool names_tensor(std::string_view name, std::string_view tensor) {
  const std::string_view label = tensor.substr(tensor.find(' ') + 1);
  return find_name({std::string(tensor), std::string(label), std::string(label.substr(0, label.find('[')))}, name) ||
         lower_case(name) == lower_case(label);
}

bool fits_apart_from_file(const Suppression& entry, const Finding& finding, SourceLines& sources) {
  return entry.rule == finding.rule && (entry.severity.empty() || finding.severity == Severity::kWarning) &&
         (entry.tensor.empty() || names_tensor(entry.tensor, finding.tensor)) &&
         (entry.message.empty() || gist_of(finding.message).find(gist_of(entry.message)) != std::string::npos) &&
         (entry.pattern.empty() || sources.statements(finding.file).has_at(entry.pattern, finding.line));
}

// Whether the suppression file and the code are likely to move together.
bool moves_with(const fs::path& file, const fs::path& code) {
  const fs::path folder = file.parent_path();
  const fs::path checkout = checkout_of(folder);
  return checkout.empty() ? file.filename() == kSuppressionFileName && is_inside(code, folder)
                          : checkout == checkout_of(code);
}

// Why no run can need it; empty if one may.
std::string staleness(const Suppression& entry, const std::optional<fs::path>& path, SourceLines& sources) {
  if (!path) return "there is no " + entry.file;
  std::error_code ignored;
  if (entry.pattern.empty() || fs::is_directory(*path, ignored) || sources.statements(*path).has(entry.pattern))
    return "";
  return "its source is not in " + entry.file;
}

std::optional<UnusedEntry> if_within(const RunScope& scope, const Suppression& entry, const Policy::ReadFile& file,
                                     SourceLines& sources) {
  const fs::path folder = file.contents->path.parent_path();
  const auto any_has = [](const std::vector<fs::path>& places, const fs::path& path) {
    return std::ranges::any_of(places, [&](const fs::path& place) { return is_inside(path, place); });
  };
  UnusedEntry unused{file.contents->path, entry.line, entry.rule, "no finding of this run fits it"};
  if (entry.file.empty()) {
    const bool is_own = any_has(scope.run, entry.op.empty() && !file.is_named ? folder : sources.root());
    return is_own ? std::optional(unused) : std::nullopt;
  }

  std::optional<fs::path> path = path_in(entry, file, sources);
  for (const auto* places : {&scope.run, &scope.seen}) {
    const auto ending = std::ranges::find_if(*places, [&](const fs::path& at) { return is_end_of(at, entry, file); });
    if (!path && ending != places->end()) path = *ending;
  }
  // A missing file was this project's if the entry says so, or if its first folder is here, as op_kernel is.
  const fs::path first = *fs::path(entry.file).begin();
  const bool begins_at_project = !path && file.is_named && first != ".." && first != "/" &&
                                 (!entry.op.empty() || find_below(sources.root(), first));
  const fs::path place = path.value_or(((begins_at_project ? sources.root() : folder) / entry.file).lexically_normal());
  const bool was_run = any_has(scope.run, place);
  if (!was_run && !any_has(scope.seen, place)) return std::nullopt;
  if (std::string cause = staleness(entry, path, sources); !cause.empty()) {
    unused.cause = std::move(cause);
    unused.is_stale = true;
  }
  return was_run || unused.is_stale ? std::optional(unused) : std::nullopt;
}

}  // namespace

std::string gist_of(std::string_view message) {
  std::string gist;
  for (const char c : lower_case(message)) {
    const auto byte = static_cast<unsigned char>(c);
    const char kept = std::isdigit(byte) != 0 ? '#' : std::isspace(byte) != 0 ? ' ' : c;
    if ((kept != '#' && kept != ' ') || !gist.ends_with(kept)) gist += kept;
  }
  return gist;
}

std::optional<Excuse> entry_accepting(const Finding& finding, const Policy& policy, SourceLines& sources) {
  for (const Policy::ReadFile& file : policy.files) {
    for (const Suppression& entry : file.contents->entries) {
      if (!fits_apart_from_file(entry, finding, sources) || !is_for_operators(entry, policy)) continue;
      const fs::path whole = sources.whole_path(finding.file);
      const std::optional<fs::path> path = path_in(entry, file, sources);
      if (entry.file.empty() || (path ? lies_in(whole, *path) : is_end_of(whole, entry, file)))
        return Excuse{Excuse::Kind::kEntry, file.contents->path, entry.line, entry.reason};
    }
  }
  return std::nullopt;
}

std::optional<Suppression> draft_for(const Finding& finding, const Policy& policy, SourceLines& sources) {
  const bool is_refusal = finding.rule == rule::kTilingRefused && finding.severity == Severity::kError;
  if (is_refusal || std::ranges::count(kNeverDrafted, finding.rule) != 0) return std::nullopt;
  Suppression entry{.rule = finding.rule,
                    .source = sources.statements(finding.file).at(finding.line),
                    .severity = finding.severity == Severity::kWarning ? "warning" : "",
                    .reason = trim(policy.reason).empty() ? "not reviewed yet" : policy.reason,
                    .line = finding.line};
  entry.pattern = pattern_of(entry.source);
  // A program's allocations are named by the lines that make them, and those move.
  const bool is_program = policy.operators.empty();
  if (!is_program) entry.tensor = finding.tensor;
  if (entry.source.empty() && entry.tensor.empty())
    entry.message = finding.message.substr(0, finding.message.find('\n'));

  const fs::path file = place_of_suppression_file(policy.file_to_write);
  const fs::path whole = sources.whole_path(finding.file);
  const fs::path code = is_inside(whole, sources.root()) ? whole : real_path(whole);
  const bool is_beside = moves_with(file, code);
  if (policy.operators.size() == 1 && (!is_beside || finding.file.empty())) entry.op = policy.operators[0];
  if (finding.file.empty() && (is_program || !is_beside)) return entry;
  entry.file = is_beside    ? code.lexically_relative(file.parent_path())
               : is_program ? code.filename()
                            : code.lexically_relative(sources.root());
  return entry;
}

std::vector<UnusedEntry> entries_within(const RunScope& scope, const Policy& policy, SourceLines& sources) {
  std::vector<UnusedEntry> entries;
  for (const Policy::ReadFile& file : policy.files) {
    for (const Suppression& entry : file.contents->entries) {
      if (!is_for_operators(entry, policy)) continue;
      if (auto unused = if_within(scope, entry, file, sources)) entries.push_back(std::move(*unused));
    }
  }
  return entries;
}

}  // namespace belay
