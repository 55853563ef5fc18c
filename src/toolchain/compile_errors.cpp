#include "toolchain/compile_errors.h"

#include <fmt/format.h>

#include "base/installation.h"
#include "base/text.h"
#include "project/kernel_source.h"
#include "toolchain/missing_names.h"

namespace belay::toolchain {
namespace {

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

}  // namespace

std::string notes_on_lacking_names(std::string_view output) {
  const std::vector<std::string_view> lines = split(output, '\n');
  std::vector<CompileError> errors;
  for (size_t i = 0; i < lines.size(); ++i) {
    const auto error = error_on(lines[i], i + 1 < lines.size() ? lines[i + 1] : "");
    if (error && !lines[i].starts_with(' ')) errors.push_back(*error);
  }
  const auto lacking = lacking_names(errors);
  if (!lacking) return "note: cannot tell whether Belay lacks a name here: " + lacking.failure().message;
  std::string notes;
  for (const auto& [place, name, family] : *lacking)
    notes += fmt::format("{}: note: Belay does not support {} ({})\n", place, name, family);
  return std::string(trim(notes));
}

std::string explain_compile_errors(std::string_view output) {
  const std::string our_headers = (installation_prefix() / "include").string();
  std::string text;
  bool keeps = true;
  for (const std::string_view line : split(trim(output), '\n')) {
    // An indented line shows source, or goes on with an include chain, and shares the fate of the line above.
    if (!line.starts_with(' ')) {
      const bool is_our_note = line.starts_with(our_headers) && line.find(" note: ") != std::string_view::npos;
      keeps = !line.starts_with("In file included from") && !is_our_note;
    }
    if (keeps) text.append(line).push_back('\n');
  }
  for (size_t at = 0; (at = text.find(project::kEntryPrefix, at)) != std::string::npos;)
    text.erase(at, project::kEntryPrefix.size());
  return std::string(trim(text + notes_on_lacking_names(output)));
}

}  // namespace belay::toolchain
