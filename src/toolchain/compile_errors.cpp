#include "toolchain/compile_errors.h"

#include "base/installation.h"
#include "base/text.h"
#include "project/kernel_source.h"
#include "toolchain/missing_names.h"

namespace belay::toolchain {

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
