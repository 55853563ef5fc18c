#include "project/direct_kernel.h"

#include "base/option.h"
#include "base/text.h"
#include "project/tokens.h"

namespace belay::project {
namespace {

std::string text_between(const Token& first, const Token& last) {
  return {first.text.data(), last.text.data() + last.text.size()};
}

// The > that closes the < at `opening`, or the number of tokens.
size_t closing_angle(TokenSpan tokens, size_t opening) {
  int depth = 0;
  for (size_t i = opening; i < tokens.size(); ++i) {
    if (tokens[i].text == "(") i = closing_bracket(tokens, i) - 1;
    depth += tokens[i].text == "<" ? 1 : tokens[i].text == ">" ? -1 : 0;
    if (depth == 0) return i;
  }
  return tokens.size();
}

// Each without its default value.
std::vector<DirectKernel::Parameter> declarations_between(TokenSpan tokens, size_t opening, size_t closing) {
  std::vector<DirectKernel::Parameter> all;
  for (TokenSpan part : split_at_commas(tokens.subspan(opening + 1, closing - opening - 1))) {
    part = part.first(std::ranges::find(part, "=", &Token::text) - part.begin());
    DirectKernel::Parameter& own = all.emplace_back();
    own.words = mapped(part, [](const Token& token) { return std::string(token.text); });
    own.name =
        part.size() > 1 && is_identifier(part.back().text) ? own.words.back() : fmt::format("argument{}", all.size());
  }
  if (all.size() == 1 && all[0].words == std::vector<std::string>{"void"}) all.clear();
  return all;
}

// Template arguments as text, with the declarations that they need.
struct Instance {
  std::string arguments;
  std::string declarations;
  std::vector<std::string> each;
};

Instance first_instance(const Project& project, std::string_view name, int level);

// The others may use the function's parameters, which are not there.
std::string needed_of(const std::vector<TokenSpan>& declarations, TokenSpan user) {
  std::vector<std::string_view> words = mapped(user, &Token::text);
  std::string text;
  for (auto own = declarations.rbegin(); own != declarations.rend(); ++own) {
    const auto equals = std::ranges::find(*own, "=", &Token::text);
    if (equals != own->end() && std::ranges::count(words, std::prev(equals)->text) == 0) continue;
    if (equals == own->end() && own->front().text == "const") continue;
    text.insert(0, text_between(own->front(), own->back()) + "\n");
    for (const Token& token : *own) words.push_back(token.text);
  }
  return text;
}

// If the function with this head is a template: its parameters, as its own first caller sets them.
std::string callers_choices(const Project& project, TokenSpan head, int level) {
  constexpr int kMostLevels = 4;
  const size_t opening = std::ranges::find(head, "template", &Token::text) - head.begin() + 1;
  const size_t closing = closing_angle(head, opening);
  const auto bracket = std::ranges::find(head.subspan(std::min(closing, head.size())), "(", &Token::text);
  if (level == kMostLevels || bracket == head.end()) return "";
  const Instance caller = first_instance(project, std::prev(bracket)->text, level + 1);
  const auto parameters = declarations_between(head, opening, closing);
  std::string inside = caller.declarations;
  std::string outside;
  for (size_t i = 0; i < std::min(parameters.size(), caller.each.size()); ++i) {
    const char* kind = is_one_of(parameters[i].words.at(0), {"typename", "class"}) ? "using" : "constexpr auto";
    inside += fmt::format("{} belay_{} = {};\n", kind, i, caller.each[i]);
    outside += fmt::format("{} {} = caller_{}::belay_{};\n", kind, parameters[i].name, level, i);
  }
  return fmt::format("namespace caller_{} {{\n{}}}\n{}", level, inside, outside);
}

// The first launch that gives template arguments, or at a level above 0 the first such call. Those are often constants
// of the function around it.
Instance first_instance(const Project& project, std::string_view name, int level) {
  for (const SourceFile& file : project.kernel_files) {
    const std::vector<Token> tokens = tokenize(file.text);
    std::vector<TokenSpan> declarations;
    size_t head_start = 0;
    size_t head_end = 0;
    int depth = 0;
    for (size_t i = 0; i + 2 < tokens.size(); ++i) {
      const std::string_view word = tokens[i].in_directive ? "" : tokens[i].text;
      if (depth == 0) head_end = i;
      depth += word == "{" ? 1 : word == "}" ? -1 : 0;
      if (depth == 0) declarations.clear();
      if (depth == 0 && is_one_of(word, {";", "}", ""})) head_start = i + 1;
      if (depth == 1 && i != 0 && is_one_of(tokens[i - 1].text, {";", "{", "}"}) &&
          is_one_of(word, {"constexpr", "using", "const"})) {
        const auto end = std::find_if(tokens.begin() + static_cast<ptrdiff_t>(i), tokens.end() - 1,
                                      [](const Token& each) { return each.text == ";"; });
        declarations.emplace_back(&tokens[i], &*end + 1);
      }
      if (depth <= 0 || word != name || tokens[i + 1].text != "<" || opens_launch(tokens, i + 1)) continue;
      const size_t closing = closing_angle(tokens, i + 1);
      if (closing == tokens.size() || (level == 0 && !opens_launch(tokens, closing + 1))) continue;
      Instance instance{text_between(tokens[i + 1], tokens[closing])};
      const TokenSpan head = TokenSpan(tokens).subspan(head_start, head_end - head_start);
      instance.declarations = callers_choices(project, head, level) +
                              needed_of(declarations, TokenSpan(tokens).subspan(i + 1, closing - i));
      for (const TokenSpan part : split_at_commas(TokenSpan(tokens).subspan(i + 2, closing - i - 2))) {
        if (!part.empty()) instance.each.push_back(text_between(part.front(), part.back()));
      }
      return instance;
    }
  }
  return {};
}

Status choose_instance(const Project& project, TokenSpan before_name, DirectKernel& kernel) {
  const size_t opening =
      before_name.rend() - std::ranges::find(before_name.rbegin(), before_name.rend(), "template", &Token::text);
  const auto parameters = declarations_between(before_name, opening, closing_angle(before_name, opening));
  const auto is_deduced = [&](const DirectKernel::Parameter& type) {
    return is_one_of(type.words.at(0), {"typename", "class"}) &&
           std::ranges::any_of(kernel.parameters, [&](const auto& own) {
             return std::ranges::count(own.words, type.name) != 0 && std::ranges::count(own.words, "*") != 0;
           });
  };
  if (std::ranges::all_of(parameters, is_deduced)) {
    kernel.deduced_types = mapped(parameters, &DirectKernel::Parameter::name);
    return {};
  }
  const Instance launched = first_instance(project, kernel.name, 0);
  std::tie(kernel.template_arguments, kernel.declarations) = std::tie(launched.arguments, launched.declarations);
  if (!kernel.template_arguments.empty()) return {};
  return error("{} is a template; give its arguments, as in {}", kernel.name,
               Option{"op", "",
                      fmt::format("'{}<{}>'", kernel.name,
                                  fmt::join(mapped(parameters, &DirectKernel::Parameter::name), ", "))});
}

Result<DirectKernel> read_direct_kernel(const Project& project, const SourceFile& file, const KernelEntry& entry) {
  DirectKernel kernel{entry.name, entry.scope, file.path, entry.line};
  const std::vector<Token> tokens = tokenize(file.text);
  size_t at = std::ranges::lower_bound(tokens, entry.line, {}, &Token::line) - tokens.begin();
  while (tokens.at(at).text != entry.name) ++at;
  const size_t closing = closing_bracket(tokens, at + 1);
  if (std::ranges::any_of(TokenSpan(tokens).subspan(at, closing - at), &Token::in_directive))
    return error("{}:{}: the parameters of {} have an #if among them, so Belay cannot tell them",
                 project.display_path(file.path), entry.line, entry.name);
  kernel.parameters = declarations_between(tokens, at + 1, closing);
  kernel.takes_system_workspace = std::ranges::any_of(project.kernel_files, [](const SourceFile& each) {
    return has_any_word(tokenize(each.text),
                        {"__kfc_workspace__", "GetSysWorkSpacePtr", "GetUserWorkspace", "SetSysWorkspace"});
  });

  const std::string& chosen = project.direct->kernel;
  kernel.template_arguments = chosen.substr(std::min(chosen.find('<'), chosen.size()));
  if (entry.is_template && kernel.template_arguments.empty())
    BELAY_TRY(choose_instance(project, TokenSpan(tokens).first(at), kernel));
  return kernel;
}

}  // namespace

Result<DirectKernel> find_direct_kernel(const Project& project) {
  std::vector<KernelChoice> choices;
  for (const SourceFile& file : project.kernel_files) {
    for (KernelEntry& entry : find_entries(file.text)) {
      if (std::ranges::none_of(choices, [&](const KernelChoice& other) { return other.entry.name == entry.name; }))
        choices.push_back({&file, std::move(entry)});
    }
  }
  const auto names = mapped(choices, [](const KernelChoice& choice) { return choice.entry.name; });
  const std::string file = project.kernel_files[0].path.filename();
  if (choices.empty()) return error("{} has no __global__ function, and is no folder with op_host", file);
  const std::string& chosen = project.direct->kernel;
  const auto index =
      chosen.empty() && names.size() == 1 ? 0 : find_name(names, trim(chosen.substr(0, chosen.find('<'))));
  if (!index)
    return error("{} has {}; choose with {} from: {}", file, chosen.empty() ? "several kernels" : "no kernel " + chosen,
                 Option{"op"}, list_or_none(names));
  return read_direct_kernel(project, *choices[*index].file, choices[*index].entry);
}

}  // namespace belay::project
