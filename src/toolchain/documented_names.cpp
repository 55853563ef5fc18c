#include "toolchain/documented_names.h"

#include "base/installation.h"
#include "base/text.h"

namespace belay::toolchain {

Result<std::vector<DocumentedName>> documented_names() {
  using enum DocumentedName::Kind;
  const std::string text = BELAY_TRY(read_file(installation_prefix() / "share/belay/documented_names.txt"));
  std::vector<DocumentedName> names;
  DocumentedName next;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = split(unbracketed(line), ' ');
    if (line.starts_with("== ")) {
      next.family = line.substr(3);
    } else if (line == "[headers]") {
      next = {next.family, kHeader};
    } else if (line.starts_with('[')) {
      next = {next.family, words[0] == "class" ? kMember : kInNamespace, std::string(words[1] == "::" ? "" : words[1])};
      next.owners.assign(words.begin() + 2, words.end());
      next.owners.emplace_back(words[1].substr(0, words[1].find('<')));
    } else if (!line.starts_with('#')) {
      for (const std::string_view word : words) names.emplace_back(next).name = word;
    }
  }
  return names;
}

}  // namespace belay::toolchain
