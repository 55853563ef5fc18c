// The manual's tables of supported and missing APIs.
#include <gmock/gmock.h>

#include <set>

#include "base/file.h"
#include "base/text.h"
#include "library/kernel/catalog.h"
#include "project/tokens.h"
#include "toolchain/compile_errors.h"

namespace belay::test {
namespace {

using Names = std::set<std::string>;

// The names in backquotes in one section of a page.
Names names_under(const std::string& page, const std::string& heading) {
  const std::string manual = *read_file(BELAY_SOURCE_DIR "/docs/" + page);
  const size_t begin = manual.find("\n## " + heading);
  const std::string section = manual.substr(begin, manual.find("\n## ", begin + 1) - begin);
  const std::vector<std::string_view> pieces = split(section, '`');
  Names names;
  for (size_t quoted = 1; quoted < pieces.size(); quoted += 2) {
    if (project::is_identifier(pieces[quoted])) names.emplace(pieces[quoted]);
  }
  EXPECT_FALSE(names.empty()) << page << " has nothing under " << heading;
  return names;
}

// Every word of the CANN-spelled headers, outside comments and strings.
Names names_in_headers() {
  Names names;
  for (const auto& entry : fs::recursive_directory_iterator(BELAY_SOURCE_DIR "/include/ascendc")) {
    if (!entry.is_regular_file()) continue;
    std::string text = *read_file(entry.path());
    std::ranges::replace(text, '#', ' ');  // so that macros count
    for (const project::Token& token : project::tokenize(text)) names.emplace(token.text);
  }
  return names;
}

bool is_called_missing(const std::string& name) {
  const std::string explained = toolchain::explain_compile_errors("a.cpp:1:1: error: '" + name + "' was not declared");
  return explained.find("Belay does not support " + name) != std::string::npos;
}

TEST(ApiTables, OfTheHighLevelApiListTheCallsThatExistAndNoOthers) {
  Names known{"Fill", "MrgSort", "Select"};  // built from the basic API
  for (const library::Api& api : library::all_apis()) known.emplace(api.name);
  EXPECT_EQ(names_under("high-level-api.md", "Supported"), known);
  const Names declared = names_in_headers();
  for (const std::string& name : names_under("high-level-api.md", "Missing"))
    EXPECT_FALSE(declared.contains(name)) << name;
}

TEST(ApiTables, OfTheBasicAndHostApisAgreeWithTheHeadersAndTheCompilersNotes) {
  const Names declared = names_in_headers();
  for (const std::string& name : names_under("api.md", "Supported")) {
    EXPECT_TRUE(declared.contains(name)) << name;
    EXPECT_FALSE(is_called_missing(name)) << name;
  }
  for (const std::string& name : names_under("api.md", "Missing")) {
    EXPECT_FALSE(declared.contains(name)) << name;
    EXPECT_TRUE(is_called_missing(name)) << name;
  }
}

}  // namespace
}  // namespace belay::test
