#include "toolchain/program/program_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "toolchain/device/listing.h"

namespace belay::toolchain {
namespace {

using project::has_word;
using project::is_one_of;

// What __global__ expands to. Each switch is still its own name unless it is defined.
constexpr std::string_view kKernelMarker = "__belay_kernel__";
constexpr std::string_view kWorkspaceMarker = "__kfc_workspace__";

std::string_view just_after(const Token& token) { return token.text.substr(token.text.size()); }

// After preprocessing, only a raw string can run over lines. It becomes an ordinary one.
std::string on_one_line(std::string_view token) {
  if (token.find('\n') == std::string_view::npos) return std::string(token);
  const size_t prefix = token.find("R\"");
  const size_t open = token.find('(');
  const size_t close = token.rfind(')');
  if (prefix > 2 || token.find('\n') < prefix || open > close || close == std::string_view::npos)
    return project::string_literal(token);
  return std::string(token.substr(0, prefix)) + project::string_literal(token.substr(open + 1, close - open - 1));
}

ProgramParameter read_parameter(TokenSpan tokens) {
  ProgramParameter parameter{.tokens = tokens, .is_workspace = has_word(tokens, kWorkspaceMarker)};
  parameter.tokens = tokens = {tokens.begin(), std::ranges::find(tokens, "=", &Token::text)};
  // The last word is the name if a type has come before it.
  bool has_type = false;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    depth += is_one_of(text, {"<", "(", "["}) ? 1 : is_one_of(text, {">", ")", "]"}) ? -1 : 0;
    if (depth != 0) continue;
    parameter.is_pack = parameter.is_pack || text == ".";
    if (!project::is_identifier(text) || text.starts_with("__") ||
        is_one_of(text, {"const", "volatile", "struct", "class", "enum", "union", "typename"}))
      continue;
    const bool goes_on_with_type = is_one_of(text, {"int", "long", "short", "char", "double", "unsigned"}) ||
                                   (i > 0 && tokens[i - 1].text == ":") || spells(tokens, i + 1, "::");
    if (std::exchange(has_type, true) && !goes_on_with_type) parameter.name = text;
  }
  return parameter;
}

std::vector<ProgramParameter> read_parameters(TokenSpan tokens) {
  return to_text(tokens) == "void" ? std::vector<ProgramParameter>()
                                   : mapped(project::split_at_commas(tokens), read_parameter);
}

// A specialisation has template arguments after its name.
std::string_view name_ending(TokenSpan heading) {
  int depth = 0;
  for (size_t i = heading.size(); i-- > 0;) {
    depth += heading[i].text == ">" ? 1 : heading[i].text == "<" ? -1 : 0;
    if (depth == 0 && project::is_identifier(heading[i].text)) return heading[i].text;
  }
  return {};
}

// Both sides' closures must have one layout, so every parameter is captured by name, in order.
std::pair<std::string, std::string> captures_and_arguments_of(const ProgramKernel& kernel, std::string_view soc) {
  std::vector<std::string> captures;
  std::vector<std::string> arguments;
  for (const auto& [tokens, name, is_pack, is_workspace] : kernel.parameters) {
    if (name.empty()) continue;
    const char* dots = is_pack ? "..." : "";
    captures.push_back(is_workspace ? fmt::format("{0} = ::belay::program::user_part({0}, \"{1}\")", name, soc)
                                    : fmt::format("{}{}", name, dots));
    arguments.push_back(fmt::format("::belay::program::named(\"{0}\", {0}){1}", name, dots));
  }
  return {fmt::to_string(fmt::join(captures, ", ")), fmt::to_string(fmt::join(arguments, ", "))};
}

}  // namespace

std::string to_text(TokenSpan tokens) {
  std::string text;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && just_after(tokens[i - 1]).data() != tokens[i].text.data()) text += ' ';
    text += on_one_line(tokens[i].text);
  }
  return text;
}

ProgramSource::ProgramSource(std::string preprocessed) : text_(std::move(preprocessed)) {
  read_tokens();
  const TokenSpan tokens = tokens_;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (project::opens_launch(tokens, i)) {
      read_launch(i);
    } else if (text == "__aicore__") {
      mark_as_device_code(i);
      read_device_function(i);
    } else if (is_one_of(text, {"__host__", "__vector__", "__cube__", kWorkspaceMarker})) {
      erase(tokens.subspan(i, 1));
    } else if (is_one_of(text, {"__mix__", kKernelMarker}) && spells(tokens, i + 1, "(")) {
      if (text == kKernelMarker) mark_as_device_code(i);
      erase(tokens.subspan(i, std::min(closing_bracket(tokens, i + 1) + 1, tokens.size()) - i));
      if (text == kKernelMarker) read_kernel(i);
    }
  }
  for (const Token& token : is_plain() ? TokenSpan() : authors_tokens()) {
    if (is_one_of(token.text, {"__fp16", "__bf16"}))
      edits_.push_back({token.text, token.text == "__fp16" ? " ::half" : " ::bfloat16_t"});
  }
}

// A line marker is `# LINE "FILE" FLAGS`. Flag 1 enters a file, 2 returns to one, and 3 marks a system header.
void ProgramSource::read_tokens() {
  const std::vector<Token> all = project::tokenize(text_);
  std::vector<bool> is_authors{true};
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].in_directive && all[i].text == "#" && i + 2 < all.size() && all[i + 2].text.starts_with('"'))
      markers_.push_back({all[i].line, all[i + 2].text, parse_number<int>(all[i + 1].text).value_or(0)});
    if (!all[i].in_directive) {
      tokens_.push_back(all[i]);
      if (is_authors.back()) authors_tokens_.push_back(all[i]);
    } else if (all[i].text == "#" && i + 4 < all.size() && all[i + 2].text.starts_with('"') &&
               all[i + 3].in_directive) {
      const std::string_view file = all[i + 2].text;
      const bool is_belays = file.find("/include/ascendc/") != std::string_view::npos ||
                             file.find("/include/belay/") != std::string_view::npos;
      if (all[i + 3].text == "1") is_authors.push_back(!is_belays && all[i + 4].text != "3");
      if (is_authors.back() && all[i + 3].text == "1")
        add_once(authors_files_, std::string(file.substr(1, file.size() - 2)));
      if (all[i + 3].text == "2" && is_authors.size() > 1) is_authors.pop_back();
    }
  }
}

std::vector<project::DeviceFunction> ProgramSource::not_inline_functions() const {
  project::NotInlineSearch search;
  search.read(authors_tokens_, "");
  std::vector<project::DeviceFunction> functions = search.functions();
  for (project::DeviceFunction& function : functions) {
    for (int* line : {&function.last_line, &function.first_line}) {
      const auto next = std::ranges::upper_bound(markers_, *line, {}, &LineMarker::text_line);
      if (next == markers_.begin()) continue;
      const LineMarker& marker = next[-1];
      *line += marker.line - marker.text_line - 1;
      function.file = marker.file.substr(1, marker.file.size() - 2);
    }
  }
  return functions;
}

void ProgramSource::read_kernel(size_t marker) {
  const TokenSpan tokens = tokens_;
  const size_t marker_end = closing_bracket(tokens, marker + 1);
  // The parameters are in the last brackets that follow a name; words such as __attribute__ take brackets too.
  size_t opening = 0;
  size_t at = marker_end + 1;
  for (; at < tokens.size() && !is_one_of(tokens[at].text, {"{", ";"}); ++at) {
    if (tokens[at].text != "(") continue;
    if (!tokens[at - 1].text.starts_with("__") && tokens[at - 1].text != "noexcept") opening = at;
    at = closing_bracket(tokens, at);
  }
  if (opening == 0 || !spells(tokens, at, "{") || closing_bracket(tokens, at) == tokens.size()) return;

  size_t first = marker;
  while (first > 0 && !is_one_of(tokens[first - 1].text, {";", "{", "}"})) --first;
  const TokenSpan switches = tokens.subspan(marker, marker_end - marker);
  ProgramKernel& kernel = kernels_.emplace_back(ProgramKernel{
      .heading = tokens.subspan(first, opening - first),
      .parameters = read_parameters(tokens.subspan(opening + 1, closing_bracket(tokens, opening) - opening - 1)),
      .body = tokens.subspan(at, closing_bracket(tokens, at) + 1 - at),
      .is_cube_only = !has_word(switches, "ASCENDC_CUBE_ONLY"),
      .is_cpu_debug = !has_word(switches, "ASCENDC_CPU_DEBUG")});
  device_bodies_.push_back(kernel.body.subspan(1, kernel.body.size() - 2));
  kernel.name = name_ending(kernel.heading);
  for (const Token& token : switches.subspan(std::min<size_t>(2, switches.size()))) {
    if (token.text == "(" || !kernel.build_switches.empty()) kernel.build_switches += on_one_line(token.text);
  }
  const size_t from_end = has_word(switches, "HAVE_TILING") ? 1 : 2;
  if (!has_word(switches, "HAVE_WORKSPACE") && kernel.parameters.size() >= from_end)
    kernel.parameters[kernel.parameters.size() - from_end].is_workspace = true;
  for (const Token& token : kernel.body) {
    if (is_one_of(token.text, {"__func__", "__FUNCTION__"}))
      edits_.push_back({token.text, fmt::format("\"{}\"", kernel.name)});
  }
}

// GCC takes no attribute before `template`, or just before a body.
void ProgramSource::mark_as_device_code(size_t marker) {
  const bool takes_attribute = marker + 1 < tokens_.size() && !is_one_of(tokens_[marker + 1].text, {"template", "{"});
  edits_.push_back({tokens_[marker].text, std::string(takes_attribute ? device::kDeviceAttribute : "")});
}

// The host needs the body of a function that it may call, or that gives a constant or a type.
void ProgramSource::read_device_function(size_t marker) {
  const TokenSpan tokens = tokens_;
  size_t first = marker;
  while (first > 0 && !is_one_of(tokens[first - 1].text, {";", "{", "}"})) --first;
  bool has_initialisers = false;
  size_t at = marker;
  for (; at < tokens.size() && tokens[at].text != ";"; ++at) {
    if (tokens[at].text == "{" && (!has_initialisers || is_one_of(tokens[at - 1].text, {")", "}"}))) break;
    if (!is_one_of(tokens[at].text, {"(", "{"})) continue;
    at = closing_bracket(tokens, at);
    has_initialisers |= spells(tokens, at, "):");
  }
  if (!spells(tokens, at, "{") || closing_bracket(tokens, at) == tokens.size()) return;
  const auto is_needed = [](const Token& word) {
    return is_one_of(word.text, {"__host__", "constexpr", "auto", "[", kKernelMarker});
  };
  const TokenSpan heading = tokens.subspan(first, at - first);
  if (std::none_of(heading.begin(), std::ranges::find(heading.subspan(marker - first), "(", &Token::text), is_needed))
    device_bodies_.push_back(tokens.subspan(at + 1, closing_bracket(tokens, at) - at - 1));
}

std::vector<std::string_view> ProgramSource::hosts_words() const {
  std::vector<std::string_view> words;
  auto body = device_bodies_.begin();
  for (const Token& token : authors_tokens_) {
    const char* at = token.text.data();
    while (body != device_bodies_.end() && (body->empty() || body->back().text.data() < at)) ++body;
    if (body == device_bodies_.end() || at < body->front().text.data()) words.push_back(token.text);
  }
  return words;
}

// Whatever is malformed is left for the compiler to complain of.
void ProgramSource::read_launch(size_t opening) {
  const TokenSpan tokens = tokens_;
  size_t closing = opening + 3;
  for (; closing < tokens.size() && !spells(tokens, closing, ">>>("); ++closing) {
    if (tokens[closing].text == ";") return;
    if (is_one_of(tokens[closing].text, {"(", "[", "{"})) closing = closing_bracket(tokens, closing);
  }
  const size_t end = closing_bracket(tokens, closing + 3);
  if (end >= tokens.size()) return;
  erase(tokens.subspan(opening, closing + 3 - opening));
  edits_.push_back(
      {just_after(tokens[end]), fmt::format(", ::belay::program::start(::belay::SourceLocation::here(), {})",
                                            to_text(tokens.subspan(opening + 3, closing - opening - 3)))});
}

void ProgramSource::erase(TokenSpan tokens) {
  for (const Token& token : tokens) edits_.push_back({token.text, project::blanked(token.text)});
}

std::string ProgramSource::to_standard_cpp(std::span<const kernel::Declarations> declared, bool auto_sync,
                                           std::string_view soc, uint64_t unit, program::Side side) const {
  // Of two edits in one place, the first holds.
  std::vector<Edit> edits;
  for (const TokenSpan body : side == program::Side::kHost ? device_bodies_ : std::vector<TokenSpan>()) {
    for (const Token& token : body) edits.push_back({token.text, project::blanked(token.text)});
    if (!body.empty()) edits[edits.size() - body.size()].text += " __builtin_trap();";
  }
  edits.insert(edits.end(), edits_.begin(), edits_.end());
  const std::vector<project::DeviceFunction> not_inline = not_inline_functions();
  const std::string list = not_inline.empty() ? "" : project::source_function_list(not_inline, "belay_not_inline");
  for (size_t i = 0; i < kernels_.size(); ++i) {
    const ProgramKernel& kernel = kernels_[i];
    const auto [captures, arguments] = captures_and_arguments_of(kernel, soc);
    edits.push_back(
        {kernel.body.front().text,
         fmt::format("{{ {}::belay::program::enter<{}U, ::belay::program::Side({})>({{\"{}\", \"{}\", "
                     "::belay::isa::KernelType({}), {}, {}, "
                     "::belay::SourceLocation::here(), {}, {}, {}}}, [{}]() mutable {{",
                     list, unit, static_cast<int>(side), kernel.name, soc, static_cast<int>(declared[i].type()),
                     declared[i].default_type.has_value(), auto_sync, list.empty() ? "nullptr" : "belay_not_inline",
                     kernel.build_switches, project::string_literal(real_path(".").string()), captures)});
    edits.push_back({kernel.body.back().text, fmt::format("}}, {{{}}}); }}", arguments)});
  }
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) { return edit.place.data(); });
  std::string result;
  const char* copied = text_.data();
  for (const Edit& edit : edits) {
    if (edit.place.data() < copied) continue;
    result.append(copied, edit.place.data()).append(edit.text);
    copied = edit.place.data() + edit.place.size();
  }
  return result.append(copied, text_.data() + text_.size());
}

}  // namespace belay::toolchain
