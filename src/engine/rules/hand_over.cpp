#include "engine/rules/hand_over.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "project/tokens.h"

namespace belay::engine {
namespace {

using host::Field;
using project::Token;

bool starts_with_fields_of(const Field& whole, const Field& part) {
  const auto is_alike = [](const Field& a, const Field& b) {
    return a.type == b.type && a.offset_bytes == b.offset_bytes && a.bytes == b.bytes && starts_with_fields_of(a, b);
  };
  return part.members.size() <= whole.members.size() &&
         std::equal(part.members.begin(), part.members.end(), whole.members.begin(), is_alike);
}

// The linker merges two classes of one name, so that only their text still tells them apart.
std::string definition_text(const project::Project& project, const host::TilingStruct& tiling) {
  const auto file = std::ranges::find(project.host_files, (project.root / tiling.place.file).lexically_normal(),
                                      &project::SourceFile::path);
  if (file == project.host_files.end()) return "";
  const std::vector<Token> tokens = project::tokenize(file->text);
  std::string text;
  for (size_t i = 0; i + 2 < tokens.size() && text.empty(); ++i) {
    if (tokens[i].text != "BEGIN_TILING_DATA_DEF" || tokens[i + 2].text != tiling.layout.struct_name) continue;
    for (size_t j = i; j < tokens.size() && tokens[j].text != "END_TILING_DATA_DEF"; ++j)
      text += tokens[j].text == ";" ? "" : tokens[j].text;
  }
  return text;
}

bool have_same_fields(const Field& a, const Field& b) {
  return starts_with_fields_of(a, b) && starts_with_fields_of(b, a);
}

bool differ_in_text(const project::Project& project, const host::TilingStruct& a, const host::TilingStruct& b) {
  const std::string a_text = definition_text(project, a);
  const std::string b_text = definition_text(project, b);
  return !a_text.empty() && !b_text.empty() && a_text != b_text;
}

// In lower case. Empty if the entry's parameters cannot be told from its text.
std::vector<std::string> parameter_names(const project::KernelChoice& kernel) {
  for (const Token& list : project::macro_arguments(project::tokenize(kernel.file->text), kernel.entry.name)) {
    if (list.line < kernel.entry.line) continue;
    const std::vector<Token> tokens = project::tokenize(list.text);
    std::vector<std::string> names;
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (i + 1 == tokens.size() || tokens[i + 1].text == ",") names.push_back(lower_case(tokens[i].text));
    }
    return names;
  }
  return {};
}

}  // namespace

bool check_struct_names(Session& session, const host::LibraryDescription& library, const std::string& op_type) {
  std::set<std::string_view> compared;
  for (const host::TilingStruct& own : library.structs) {
    if (!toolchain::belongs_to(own, op_type)) continue;
    // A struct is often registered for hundreds of keys. To compare one of those with the rest is enough.
    if (!compared.insert(own.layout.struct_name).second) continue;
    std::set<std::string_view> files_read{own.place.file};
    for (const host::TilingStruct& other : library.structs) {
      if (other.layout.struct_name != own.layout.struct_name) continue;
      if (have_same_fields(own.layout, other.layout) &&
          !(files_read.insert(other.place.file).second && differ_in_text(session.project, own, other)))
        continue;
      Finding finding =
          Finding::at(own.place.location(), rule::kTilingResultInvalid, Severity::kError,
                      fmt::format("two different tiling structs are both named {}, and CANN keeps only one",
                                  own.layout.struct_name));
      finding.notes.push_back(Note::at(other.place.location(), "the other is registered here"));
      finding.hint = "rename one; a namespace does not part them";
      session.add(std::move(finding));
      return false;
    }
  }
  return true;
}

std::optional<Finding> find_misordered_arguments(const project::KernelChoice& kernel,
                                                 const host::Signature& signature) {
  std::vector<std::string> declared;
  for (const auto* parameters : {&signature.inputs, &signature.outputs}) {
    for (const host::Parameter& parameter : *parameters) declared.push_back(lower_case(parameter.name));
  }
  std::vector<std::string> taken = parameter_names(kernel);
  taken.resize(declared.size());
  const auto inputs = std::ssize(signature.inputs);
  if (!std::is_permutation(taken.begin(), taken.end(), declared.begin()) ||
      std::is_permutation(taken.begin(), taken.begin() + inputs, declared.begin()))
    return std::nullopt;
  Finding finding =
      Finding::at({kernel.file->path.c_str(), kernel.entry.line}, rule::kTilingResultInvalid, Severity::kError,
                  fmt::format("the kernel takes {}, and is given {}: arguments go by position", fmt::join(taken, ", "),
                              fmt::join(declared, ", ")));
  finding.hint = "list the OpDef's inputs, then its outputs, then the workspace and the tiling data";
  return finding;
}

std::optional<Finding> find_wrong_struct(const project::Project& project, const host::LibraryDescription& library,
                                         const std::string& op_type, const host::Tiling& tiling) {
  const auto& structs = library.structs;
  const auto declared = std::ranges::find(structs, op_type, &host::TilingStruct::registered_as);
  const Field& saved = tiling.layout;
  if (declared == structs.end() || saved.members.empty() || !tiling.plain_struct.empty() ||
      starts_with_fields_of(saved, declared->layout) || starts_with_fields_of(declared->layout, saved))
    return std::nullopt;
  const auto names_it = [&](const project::SourceFile& file) {
    return file.text.find(saved.struct_name) != std::string::npos;
  };
  const auto place = find_in_kernel(project, "GET_TILING_DATA");
  if (!place || std::ranges::any_of(project.kernel_files, names_it)) return std::nullopt;
  Finding finding = Finding::at(
      place->location(), rule::kTilingResultInvalid, Severity::kError,
      fmt::format("GET_TILING_DATA reads the default struct, {}, and for key {} the tiling function saved a {}",
                  declared->layout.struct_name, tiling.key, saved.struct_name));
  finding.hint = fmt::format("use GET_TILING_DATA_WITH_STRUCT({}, ...) in this key's branch", saved.struct_name);
  return finding;
}

std::optional<host::Place> find_in_kernel(const project::Project& project, std::string_view macro) {
  for (const project::SourceFile& file : project.kernel_files) {
    if (file.text.find(macro) == std::string::npos) continue;
    const std::vector<Token> calls = project::macro_arguments(project::tokenize(file.text), macro);
    if (!calls.empty()) return host::Place{file.path.string(), calls[0].line};
  }
  return std::nullopt;
}

}  // namespace belay::engine
