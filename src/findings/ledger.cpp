#include "findings/ledger.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace belay {
namespace {

constexpr size_t kMaxShownEntries = 20;

bool uses(const Suppressed& suppressed, const UnusedEntry& entry) {
  return suppressed.excuse.line == entry.line && suppressed.excuse.origin == entry.file;
}

std::string short_path(const fs::path& path) {
  std::error_code ignored;
  const fs::path here = fs::current_path(ignored);
  return is_inside(path, here) ? path.lexically_relative(here) : path;
}

}  // namespace

void Ledger::add(Suppressed one) {
  const auto identity = [](const Suppressed& each) {
    const auto& [finding, excuse] = each;
    return std::tie(finding.rule, finding.file, finding.line, finding.tensor, excuse.origin, excuse.line);
  };
  const auto known = std::ranges::find(suppressed, identity(one), identity);
  if (known == suppressed.end()) {
    std::erase_if(unused, [&](const UnusedEntry& entry) { return uses(one, entry); });
    suppressed.push_back(std::move(one));
  } else if (one.finding.severity > known->finding.severity) {
    *known = std::move(one);
  }
}

void Ledger::add(UnusedEntry entry) {
  const auto is_same = [&](const UnusedEntry& other) { return other.line == entry.line && other.file == entry.file; };
  if (std::ranges::any_of(suppressed, [&](const Suppressed& each) { return uses(each, entry); })) return;
  if (std::ranges::none_of(unused, is_same)) unused.push_back(std::move(entry));
}

void Ledger::add(Suppression draft) {
  if (std::ranges::none_of(drafts, [&](const Suppression& other) { return includes(other, draft); }))
    drafts.push_back(std::move(draft));
}

void Ledger::add(const Ledger& other) {
  for (const Suppressed& each : other.suppressed) add(each);
  for (const UnusedEntry& each : other.unused) add(each);
  for (const Suppression& each : other.drafts) add(each);
  undrafted.insert(other.undrafted.begin(), other.undrafted.end());
}

void Ledger::keep_only_stale() {
  std::erase_if(unused, [](const UnusedEntry& entry) { return !entry.is_stale; });
}

void make_paths_whole(Finding& finding, const SourceLines& sources) {
  if (!finding.file.empty()) finding.file = sources.whole_path(finding.file);
  for (Note& note : finding.notes) {
    if (!note.file.empty()) note.file = sources.whole_path(note.file);
  }
}

Ledger with_whole_paths(Ledger ledger, const SourceLines& sources) {
  for (auto& [finding, excuse] : ledger.suppressed) {
    make_paths_whole(finding, sources);
    if (excuse.kind == Excuse::Kind::kComment) excuse.origin = sources.whole_path(excuse.origin);
  }
  return ledger;
}

std::string to_text(const Ledger& ledger, Style style, std::string_view prefix) {
  std::string text;
  for (const UnusedEntry& entry : std::span(ledger.unused).first(std::min(ledger.unused.size(), kMaxShownEntries))) {
    text += fmt::format("{}{} this entry for {} is unused: {}\n",
                        style(Tone::kPlace, fmt::format("{}:{}: ", short_path(entry.file), entry.line)),
                        style(Tone::kRemark, "note:"), name_of(entry.rule), entry.cause);
  }
  if (ledger.unused.size() > kMaxShownEntries)
    text += fmt::format("{}{} more entries are unused\n", prefix, ledger.unused.size() - kMaxShownEntries);
  if (ledger.suppressed.empty()) return text;
  std::map<std::string, size_t> counts;
  for (const auto& [finding, excuse] : ledger.suppressed)
    ++counts[excuse.kind == Excuse::Kind::kComment ? "comments" : short_path(excuse.origin)];
  const auto parts =
      mapped(counts, [](const auto& count) { return fmt::format("{} by {}", count.second, count.first); });
  return text +
         fmt::format("{}findings turned off: {} ({})\n", prefix, ledger.suppressed.size(), fmt::join(parts, ", "));
}

std::string drafts_text(const Ledger& ledger, size_t added_count, const fs::path& file) {
  std::string text =
      fmt::format("belay: added {} {} to {}\n", added_count, added_count == 1 ? "entry" : "entries", short_path(file));
  if (file.filename() != kSuppressionFileName)
    text +=
        fmt::format("belay: later runs read it only if you name it, since it is not called {}\n", kSuppressionFileName);
  for (const Rule rule : ledger.undrafted)
    text += fmt::format("belay: no entry is written for {}; fix its cause\n", name_of(rule));
  return text;
}

Result<std::string> write_drafts(const Ledger& ledger, const fs::path& file) {
  return drafts_text(ledger, BELAY_TRY(append_suppressions(file, ledger.drafts)), file);
}

}  // namespace belay
