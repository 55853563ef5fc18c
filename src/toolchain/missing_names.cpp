#include "toolchain/missing_names.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "arch/soc.h"
#include "base/installation.h"
#include "base/text.h"
#include "project/tokens.h"
#include "toolchain/compiler.h"

namespace belay::toolchain {
namespace {

using NameKind = DocumentedName::Kind;

struct CompileError {
  std::string_view place;  // FILE:LINE
  std::string_view message;
  std::string_view source_line;
};

// From `FILE:LINE:COLUMN: error: MESSAGE`, under which a compiler shows the line of source.
std::optional<CompileError> error_on(std::string_view line, std::string_view next_line) {
  for (const std::string_view mark : {": error: ", ": fatal error: "}) {
    const size_t at = line.find(mark);
    if (at == std::string_view::npos) continue;
    const size_t column_at = line.rfind(':', at - 1);
    const bool has_column = line.substr(0, column_at).find(':') != std::string_view::npos;
    return {{line.substr(0, has_column ? std::min(column_at, at) : at), line.substr(at + mark.size()), next_line}};
  }
  return {};
}

// A name that the compiler has not found.
struct Unfound {
  std::string_view name;
  std::string_view owner;  // the class or namespace in which it looked; empty if the name is not qualified
  bool is_header = false;
};

// From a message of GCC's or Clang's that names it.
std::optional<Unfound> unfound_in(std::string_view message) {
  message = message.substr(0, message.find("; did you mean"));
  if (const size_t end = message.find(": No such file"); end != message.npos)
    return {{message.substr(0, end), "", true}};
  const std::vector<std::string_view> pieces = split(message, '\'');
  if (pieces.size() < 2) return {};
  if (has_any(message, {"' file not found"})) return {{pieces[1], "", true}};
  if (pieces.size() > 4 && has_any(message, {" has no member named '", " has no non-static data member named '"}))
    return {{pieces[pieces.size() - 2], pieces[pieces.size() - 4]}};
  if (!has_any(message, {"' was not declared", "' has not been declared", "' is not a member of", "' does not name a",
                         "' is not a namespace-name", "undeclared identifier '", "unknown type name '", " named '",
                         "field designator '"}))
    return {};
  const size_t start = pieces[1].rfind(':') + 1;
  // Of 'an alias' {aka 'its type'}, the second is the owner.
  const std::string_view owner =
      pieces.size() > 4 ? pieces[pieces.size() - 2] : pieces[1].substr(0, start < 2 ? 0 : start - 2);
  return {{pieces[1].substr(start), owner}};
}

// An unknown macro, attribute or base class gives only a syntax error. So the words of the line are suspects.
std::vector<Unfound> suspects_of(const CompileError& error) {
  if (const auto unfound = unfound_in(error.message)) {
    // Authors give these two names of SIMT's to their own variables, which have no .x
    const bool is_authors = project::is_one_of(unfound->name, {"blockIdx", "blockDim"}) &&
                            !has_any(error.source_line, {fmt::format("{}.", unfound->name)});
    return is_authors ? std::vector<Unfound>{} : std::vector{*unfound};
  }
  if (!has_any(error.message, {"expected ", "declared void", "type specifier"})) return {};
  const bool wants_type = has_any(error.message, {"type-specifier", "-name", "class name", "namespace name"});
  std::vector<Unfound> suspects;
  for (const project::Token& word : project::tokenize(error.source_line)) {
    if (wants_type || word.text.starts_with("__") || word.text == upper_case(word.text))
      suspects.push_back({word.text});
  }
  return suspects;
}

bool may_mean(const Unfound& unfound, const DocumentedName& documented) {
  const std::string& name = documented.name;
  if (unfound.is_header != (documented.kind == NameKind::kHeader)) return false;
  if (name.ends_with('/') ? !unfound.name.starts_with(name) : unfound.name != name) return false;
  if (unfound.owner.empty()) return documented.kind != NameKind::kMember;
  std::string_view owner = unfound.owner.substr(0, unfound.owner.find('<'));
  owner.remove_prefix(owner.rfind(' ') + 1);  // such as "const class"
  return std::ranges::any_of(documented.owners, [&](const std::string& known) {
    return known.ends_with("::") ? owner.starts_with(known) : ("::" + known).ends_with(fmt::format("::{}", owner));
  });
}

// Each name is noted at the first error that it causes.
Result<std::string> notes_on(std::span<const CompileError> errors) {
  if (errors.empty()) return std::string();
  const std::vector<DocumentedName> documented = BELAY_TRY(documented_names());
  std::vector<DocumentedName> meanings;
  std::vector<std::tuple<std::string_view, std::string_view, size_t>> suspects;  // place, name, number of meanings
  for (const CompileError& error : errors) {
    for (const Unfound& unfound : suspects_of(error)) {
      const size_t earlier = meanings.size();
      std::ranges::copy_if(documented, std::back_inserter(meanings),
                           [&](const auto& name) { return may_mean(unfound, name); });
      suspects.emplace_back(error.place, unfound.name, meanings.size() - earlier);
    }
  }

  const std::vector<Support> support = BELAY_TRY(support_of(meanings));
  std::set<std::string_view> noted;
  std::string notes;
  auto end = support.begin();
  for (const auto& [place, name, count] : suspects) {
    const auto begin = std::exchange(end, end + static_cast<ptrdiff_t>(count));
    // If Belay has one of the meanings, the author has left out a namespace or a header.
    const auto meant = std::find(begin, end, Support::kLacking);
    const auto meaning_of = [&](auto answer) { return meanings[answer - support.begin()]; };
    if (meant != end && std::find(begin, end, Support::kPresent) == end) {
      if (noted.insert(name).second)
        notes += fmt::format("{}: note: Belay does not support {} ({})\n", place, name, meaning_of(meant).family);
    } else if (count == 1 && has_any(meaning_of(begin).family, {"register-level", "SIMT"}) &&
               noted.insert(name).second) {
      notes += fmt::format("{}: note: {} ({}) needs the 950, its header and its namespace\n", place, name,
                           meaning_of(begin).family);
    }
  }
  return std::string(trim(notes));
}

Result<std::vector<Support>> support_on(const arch::Soc& soc, std::span<const DocumentedName> names) {
  const fs::path headers = installation_prefix() / "include/ascendc";
  std::vector<Support> answers(names.size(), Support::kPresent);
  // Line N uses name N. Most lines are errors, but only an error about an unfound name counts.
  std::string uses;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].kind != NameKind::kHeader) {
      // After `using`, GCC does not search all names for a similar one, which is slow.
      uses += fmt::format("#ifndef {0}\n#line {1} \"use\"\nvoid use{1}() {{ {2} {3}::{0}; }}\n#endif\n", names[i].name,
                          i + 1, names[i].kind == NameKind::kMember ? "" : "using", names[i].scope);
    } else if (std::error_code ignored; !fs::exists(headers / names[i].name, ignored)) {
      answers[i] = Support::kLacking;
    }
  }
  if (uses.empty()) return answers;

  std::set<std::string> includes;
  for (std::error_code ignored; const fs::path& header : fs::recursive_directory_iterator(headers, ignored)) {
    if (header.extension() == ".h")
      includes.insert(fmt::format("#include {}\n", project::string_literal(header.string())));
  }
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
  const fs::path source = scratch.path() / "names.cpp";
  BELAY_TRY(write_file(source, {fmt::to_string(fmt::join(includes, "")), uses}));
  Command command = compiler();
  if (has_any(command.back(), {"clang"})) command.emplace_back("-ferror-limit=0");
  append(command, compile_flags());
  append(command, arch::kernel_macros(soc, false));
  append(command, {"-DBELAY_OPERATOR_KERNEL", "-w", "-fsyntax-only", source});
  const process::Finished finished = BELAY_TRY(process::run_build_tool(command));
  for (const std::string_view line : split(finished.output, '\n')) {
    const auto number = line.starts_with("use:") ? parse_number<size_t>(split(line, ':')[1]) : std::nullopt;
    const auto unfound = number && has_any(line, {" error: "}) ? unfound_in(line) : std::nullopt;
    if (unfound && answers.at(*number - 1) == Support::kPresent)
      answers[*number - 1] = unfound->name == names[*number - 1].name ? Support::kLacking : Support::kInLackingScope;
  }
  return answers;
}

}  // namespace

// An operator's kernel for the 950 sees all names but some of the C API's. A name that only the author's SoC lacks is
// not Belay's lack.
Result<std::vector<Support>> support_of(std::span<const DocumentedName> names) {
  const auto soc_with = [](const arch::Feature& feature) -> const arch::Soc& {
    return *std::ranges::find_if(arch::all_socs(), [&](const auto& soc) { return soc.has(feature); });
  };
  std::vector<Support> answers = BELAY_TRY(support_on(soc_with(arch::kExtendedCalls), names));
  const auto is_in_doubt = [&](size_t i) {
    return answers[i] == Support::kLacking && names[i].name.starts_with("asc_");
  };
  std::vector<DocumentedName> in_doubt;
  for (size_t i = 0; i < names.size(); ++i) {
    if (is_in_doubt(i)) in_doubt.push_back(names[i]);
  }
  const std::vector<Support> on_a2 = BELAY_TRY(support_on(soc_with(arch::kConvolutions), in_doubt));
  for (size_t i = 0, next = 0; i < names.size(); ++i) {
    if (is_in_doubt(i)) answers[i] = on_a2[next++];
  }
  return answers;
}

std::string notes_on_lacking_names(std::string_view output) {
  const std::vector<std::string_view> lines = split(output, '\n');
  std::vector<CompileError> errors;
  for (size_t i = 0; i < lines.size(); ++i) {
    const auto error = error_on(lines[i], i + 1 < lines.size() ? lines[i + 1] : "");
    if (error && !lines[i].starts_with(' ')) errors.push_back(*error);
  }
  const auto notes = notes_on(errors);
  return notes ? *notes : "note: cannot tell whether Belay lacks a name here: " + notes.failure().message;
}

}  // namespace belay::toolchain
