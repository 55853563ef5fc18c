#include "toolchain/program/own_interface.h"

#include <set>

#include "project/tokens.h"

namespace belay::toolchain {
namespace {

using project::Token, project::TokenSpan;

std::set<fs::path> interface_sources(const fs::path& project) {
  std::set<fs::path> sources;
  for (const char* folder : {"op_host", "op_host/op_api", "op_api"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(project / folder, absent)) {
      const fs::path name = entry.path().filename();
      if (name.native().starts_with("aclnn_") && name.extension() == ".cpp") sources.insert(folder / name);
    }
  }
  return sources;
}

std::optional<std::vector<OwnInterface::Parameter>> parameters_of(TokenSpan tokens, const std::string& function) {
  for (size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at].text != function || tokens[at - 1].text != "aclnnStatus") continue;
    std::vector<OwnInterface::Parameter> parameters(1);
    for (size_t i = at + 2, end = std::min(closing_bracket(tokens, at + 1), tokens.size()); i < end; ++i) {
      auto& [type, name] = parameters.back();
      if (tokens[i].text == ",") {
        parameters.emplace_back();
      } else if (tokens[i].text != "const") {
        type += std::exchange(name, tokens[i].text);
      }
    }
    parameters.resize(std::max<size_t>(parameters.size(), 2) - 2);
    return parameters;
  }
  return std::nullopt;
}

}  // namespace

std::optional<OwnInterface> find_own_interface(const fs::path& project, const std::string& op_type) {
  std::optional<OwnInterface> found;
  for (const fs::path& source : interface_sources(project)) {
    const Result<std::string> text = read_file(project / source);
    const std::vector<Token> tokens = text ? project::tokenize(*text) : std::vector<Token>();
    OwnInterface own{source, project::has_word(tokens, "Contiguous"),
                     parameters_of(tokens, fmt::format("aclnn{}GetWorkspaceSize", op_type))};
    if (own.parameters) return own;
    if (!found) found = own;
  }
  return found;
}

}  // namespace belay::toolchain
