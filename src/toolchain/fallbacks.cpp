#include "toolchain/fallbacks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace belay::toolchain {
namespace {

// The compiler stops after a few errors, so one round may not show them all.
constexpr int kMaxRoundsByLine = 2;

// In GCC's words, and in Clang's.
constexpr std::pair<std::string_view, std::string_view> kHostNames[] = {
    {"'half' was not declared", "-DBELAY_HOST_HALF"},        {"identifier 'half'", "-DBELAY_HOST_HALF"},
    {"AscendC::BLOCK_CUBE", "-DBELAY_HOST_SIZES"},           {"AscendC::ONE_BLK_SIZE", "-DBELAY_HOST_SIZES"},
    {"'max' is not a member of 'std'", "-includealgorithm"}, {"'min' is not a member of 'std'", "-includealgorithm"},
    {"'max' in namespace 'std'", "-includealgorithm"},       {"'min' in namespace 'std'", "-includealgorithm"}};

// Of each message that starts with FILE:LINE:
std::set<int> lines_named(std::string_view errors) {
  std::set<int> lines;
  for (const std::string_view message : split(errors, '\n')) {
    const auto parts = split(message, ':');
    if (parts.size() < 3) continue;
    if (const auto line = parse_number<int>(parts[1]); line && *line > 0) lines.insert(*line);
  }
  return lines;
}

// What follows `mark` wherever the compiler shows the other definition, or the other meaning, of a name.
std::vector<std::string_view> clashes_with(std::string_view errors, std::string_view mark) {
  std::vector<std::string_view> found;
  bool is_clash = false;
  for (const std::string_view line : split(errors, '\n')) {
    if (line.find("error: ") != std::string_view::npos) {
      is_clash = has_any(line, {"redefinition", "ambiguous", "conflict", "redeclared", "expected unq"});
    }
    if (const size_t at = line.find(mark); is_clash && at != std::string_view::npos)
      found.push_back(line.substr(at + mark.size()));
  }
  return found;
}

// GCC stumbles over the template arguments that follow such a name.
std::set<std::string> unqualified_templates(std::string_view errors) {
  constexpr std::string_view kSuggestion = "was not declared in this scope; did you mean 'AscendC::";
  std::set<std::string> names;
  // Other namespaces have this name too, so GCC suggests none.
  if (has_any(errors, {"'Reduce' was not declared"}) && has_any(errors, {" Reduce<"})) names.emplace("Reduce");
  for (const std::string_view line : split(errors, '\n')) {
    const size_t at = line.find(kSuggestion);
    if (at == std::string_view::npos) continue;
    const std::string name(split(split(line.substr(at + kSuggestion.size()), '\'')[0], ':').back());
    if (has_any(errors, {" " + name + "<"}) && has_any(line, {"'" + name + "'"})) names.insert(name);
  }
  return names;
}

}  // namespace

process::Command Fallbacks::flags() const {
  process::Command flags;
  if (has_plain_fields_) flags.emplace_back("-DBELAY_PLAIN_FIELDS");
  if (allows_any_selection_) flags.emplace_back("-DBELAY_ANY_SELECTION");
  for (const std::string& name : authors_structs_) flags.push_back("-DBELAY_KERNEL_DEFINES_" + name);
  if (lacks_optional_names_) flags.emplace_back("-DBELAY_NO_OPTIONAL_NAMES");
  flags.insert(flags.end(), host_names_.begin(), host_names_.end());
  if (!unqualified_names_.empty())
    flags.push_back(fmt::format("-DBELAY_FOUND_BY_ARGUMENTS=BELAY_TEMPLATE_NAME({})",
                                fmt::join(unqualified_names_, ")BELAY_TEMPLATE_NAME(")));
  if (is_unmarked_) flags.emplace_back("-DBELAY_UNMARKED");
  if (drops_all_assertions_) flags.emplace_back("-DBELAY_ASSERT_ON_ALL=,BELAY_DROPPED");
  for (const int line : assertion_lines_) flags.push_back(fmt::format("-DBELAY_ASSERT_ON_{}=,BELAY_DROPPED", line));
  if (!unchecked().empty()) flags.push_back(fmt::format("-DBELAY_UNCHECKED=\"{}\"", unchecked()));
  return flags;
}

std::string Fallbacks::unchecked() const {
  std::vector<std::string_view> checks;
  if (has_plain_fields_) checks.emplace_back("values that parameter structs cut, since the source needs plain fields");
  if (allows_any_selection_) checks.emplace_back("whether ASCENDC_TPL_SEL allows the key, since that list is not C++");
  if (drops_all_assertions_) checks.emplace_back("ASSERT, since the source compiles only without it");
  return fmt::to_string(fmt::join(checks, "; "));
}

bool Fallbacks::give_way(std::string_view errors, bool may_have_assertions) {
  const auto names = [&](std::string_view word) { return errors.find(word) != std::string_view::npos; };
  if (!rewrites_dialect_ && shows_dialect(errors)) return rewrites_dialect_ = true;
  const size_t known_choices = mixed_choices_.size();
  mixed_choices_.merge(mixed_choices_in(errors));
  if (mixed_choices_.size() > known_choices) return rewrites_dialect_ = true;
  if (!lacks_optional_names_ && !clashes_with(errors, "/optional_names.h:").empty())
    return lacks_optional_names_ = true;
  for (const auto& [complaint, flag] : kHostNames) {
    if (names(complaint) && host_names_.insert(flag).second) return true;
  }
  const size_t known_names = unqualified_names_.size();
  unqualified_names_.merge(unqualified_templates(errors));
  if (unqualified_names_.size() > known_names) return true;
  const size_t known_structs = authors_structs_.size();
  for (const std::string_view rest : clashes_with(errors, kGeneratedStructStart))
    authors_structs_.emplace(split(rest, ' ')[0]);
  if (authors_structs_.size() > known_structs) return true;
  // GCC takes no attribute before `template`, or between a function's parameters and its body.
  if (!is_unmarked_ && (names("attributes are not allowed on a function-definition") || names("__aicore__ template")))
    return is_unmarked_ = true;
  if (!allows_any_selection_ && (names("macro 'ASCENDC_TPL_SEL'") || (rewrites_dialect_ && names("ASCENDC_TPL_SEL("))))
    return allows_any_selection_ = true;
  const bool blames_fields = !has_plain_fields_ && (names("WatchedField") || names("GivenField") ||
                                                    names("BelayField") || names("BelayGiven"));
  has_plain_fields_ |= blames_fields;
  if (drops_all_assertions_) return blames_fields;

  if (names("ASSERT") && rounds_by_line_++ < kMaxRoundsByLine) {
    const size_t known = assertion_lines_.size();
    assertion_lines_.merge(lines_named(errors));
    if (assertion_lines_.size() > known) return true;
  }
  if (blames_fields) return true;
  drops_all_assertions_ = may_have_assertions || names("ASSERT");
  return drops_all_assertions_;
}

}  // namespace belay::toolchain
