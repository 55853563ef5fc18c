#include "toolchain/kernel_unit.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "graph/utils/type_utils.h"
#include "host/layout_walk.h"
#include "project/tokens.h"
#include "toolchain/fallbacks.h"

namespace belay::toolchain {
namespace {

using host::Field;

// Empty for a type that kernels have no name for.
std::string cpp_type(DataType type) { return std::string(row_of(type).kernel_name); }

// Kernels test these with #if, so they are macros and not enumerators.
std::string enumerator_macros() {
#define BELAY_ENUMERATOR(name, ...) {#name, ge::name},
  const std::pair<std::string_view, int> enumerators[] = {BELAY_GRAPH_DATA_TYPES(BELAY_ENUMERATOR)
                                                              BELAY_GRAPH_FORMATS(BELAY_ENUMERATOR)};
#undef BELAY_ENUMERATOR
  std::string text;
  for (const auto& [name, value] : enumerators) text += fmt::format("#define {} {}\n", name, value);
  return text;
}

std::string parameter_macros(const KernelParameter& parameter, const std::string& name) {
  if (!project::is_identifier("DTYPE_" + name)) return "";
  const std::string type = cpp_type(static_cast<DataType>(parameter.dtype));
  return fmt::format("{1}#define ORIG_DTYPE_{0} {2}\n#ifndef FORMAT_{0}\n#define FORMAT_{0} {3}\n#endif\n", name,
                     type.empty() ? "" : fmt::format("#define DTYPE_{} {}\n", name, type),
                     static_cast<int>(parameter.dtype), static_cast<int>(parameter.format));
}

// Adds to `text` a plain struct with the layout that the host serialises, unless `members_by_name` has it already.
Status define_struct(const Field& layout, std::map<std::string, std::string>& members_by_name, std::string& text) {
  std::string members;
  std::string assertions;
  bool after_struct = false;
  for (const Field& field : layout.members) {
    const bool is_struct = !field.struct_name.empty();
    const std::string type =
        is_struct ? (field.is_library_struct ? "::AscendC::tiling::" : "::") + field.struct_name : cpp_type(field.type);
    const std::string bound = field.is_array ? fmt::format("[{}]", field.bytes / size_bytes(field.type)) : "";
    // An empty struct takes no bytes on the host, and would take some here.
    if (is_struct && field.bytes == 0) continue;
    members +=
        fmt::format("  {}{} {}{}{{}};\n", is_struct || after_struct ? "alignas(8) " : "", type, field.name, bound);
    assertions += fmt::format("static_assert(__builtin_offsetof({}, {}) == {});\n", layout.struct_name, field.name,
                              field.offset_bytes);
    after_struct = is_struct;
  }
  const auto [known, is_new] = members_by_name.emplace(layout.struct_name, members);
  if (known->second != members)
    return error("two different tiling structs are both named {}; CANN needs the name to be unique",
                 layout.struct_name);
  if (!is_new) return {};
  text += fmt::format("#ifdef BELAY_KERNEL_DEFINES_{0}\n#define {0} belay_{0}\n#endif\n{1}{0} {{\n{2}}};\n{3}",
                      layout.struct_name, kGeneratedStructStart, members, assertions);
  return {};
}

// Each after those that it contains.
Result<std::string> struct_definitions(const KernelVariant& variant) {
  std::map<std::string, std::string> members_by_name;
  std::string text;
  for (const host::TilingStruct& tiling : variant.structs) {
    if (!belongs_to(tiling, variant.op_type)) continue;
    const std::vector<host::PlacedField> parts = host::walk(tiling.layout);
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      if (part->is_struct() && !part->field->is_library_struct)
        BELAY_TRY(define_struct(*part->field, members_by_name, text));
    }
  }
  for (const auto& [name, members] : members_by_name)
    text += fmt::format("#ifdef BELAY_KERNEL_DEFINES_{0}\n#undef {0}\n#endif\n", name);
  return text;
}

// What a template entry needs after the author's source, all on one line: the key must stand for a selected instance.
constexpr std::string_view kTemplateChecks =
    "constexpr auto belay_lists = ::belay::template_key::lists_for({}, std::make_integer_sequence<int, "
    "__COUNTER__>()); "
    "static_assert(belay_lists.declared != nullptr && belay_lists.selections != nullptr, \"an entry that is a template "
    "needs ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL\"); "
    "static_assert(::belay::template_key::selection_of(belay_lists.declared->declared, "
    "belay_lists.selections->selections, TILING_KEY_VAR), "
    "\"no ASCENDC_TPL_ARGS_SEL allows this tiling key; make it with GET_TPL_TILING_KEY\"); "
    "static const bool belay_typed = ::belay::template_key::declare_type<::belay::template_key::kernel_type_of("
    "belay_lists.declared->declared, belay_lists.selections->selections, TILING_KEY_VAR)>(); ";

// A function that gives the instance for the key. All parameters from the first macro to the last are its pack.
std::string instance_of(const project::KernelEntry& entry) {
  using enum project::TemplateParameter;
  const auto& parameters = entry.parameters;
  const auto argument = [](project::TemplateParameter kind, const std::string& index) {
    return fmt::format(
        "::belay::template_key::{}<::belay::template_key::argument_of(belay_lists.declared->declared, "
        "TILING_KEY_VAR, {})>{}",
        kind == kType ? "Type" : "Value", index, kind == kType ? "" : "{}");
  };
  const auto first_macro = std::ranges::find(parameters, kMacro);
  const auto after_macros = std::find(parameters.rbegin(), std::make_reverse_iterator(first_macro), kMacro).base();
  std::vector<std::string> arguments;
  size_t named = 0;
  for (auto each = parameters.begin(); each != first_macro; ++each)
    arguments.push_back(argument(*each, std::to_string(named++)));
  if (first_macro != parameters.end()) arguments.push_back(argument(kValue, fmt::format("{} + Hidden", named)) + "...");
  for (auto each = after_macros; each != parameters.end(); ++each)
    arguments.push_back(argument(*each, fmt::format("{} + sizeof...(Hidden)", named++)));
  const std::string hidden =
      first_macro == parameters.end() ? "0" : fmt::format("belay_lists.declared->declared.size() - {}", named);
  return fmt::format(
      "template <size_t... Hidden> constexpr auto belay_instance(std::index_sequence<Hidden...>) {{ return "
      "&::{}{}<{}>; }} "
      "constexpr auto belay_function = belay_instance(std::make_index_sequence<{}>()); ",
      entry.scope, entry.name, fmt::join(arguments, ", "), hidden);
}

std::string entry_definition(const project::KernelEntry& entry, const std::string& file,
                             const std::vector<project::DeviceFunction>& not_inline) {
  return fmt::format(
      "#line {} {}\n{}{}extern \"C\" [[gnu::visibility(\"default\")]] const ::belay::kernel::Entry belay_kernel_entry "
      "= ::belay::kernel::make_entry<{}>(belay_not_inline, BELAY_BUILD_SWITCHES, BELAY_UNCHECKED);\n",
      entry.line, file,
      entry.is_template ? fmt::format(kTemplateChecks, entry.parameters.size()) + instance_of(entry) : "",
      project::source_function_list(not_inline, "belay_not_inline"),
      entry.is_template ? "belay_function" : fmt::format("&::{}{}{}", entry.scope, project::kEntryPrefix, entry.name));
}

}  // namespace

bool belongs_to(const host::TilingStruct& tiling, const std::string& op_type) {
  const std::string_view name = tiling.registered_as;
  return name == op_type || name == tiling.layout.struct_name + "Op" ||
         (name.starts_with(op_type + "_") && parse_number<uint64_t>(name.substr(op_type.size() + 1)));
}

std::string default_struct(const project::Project& project, const project::KernelChoice& kernel,
                           const KernelVariant& variant) {
  if (!variant.selection.tiling_struct.empty()) return variant.selection.tiling_struct;
  constexpr std::string_view kMacro = "REGISTER_TILING_DEFAULT";
  const auto named_in = [&](const project::SourceFile& file) {
    const std::vector<std::string> calls = file.calls_of(kMacro);
    return std::set(calls.begin(), calls.end());
  };
  std::set<std::string> names = named_in(*kernel.file);
  const auto registered = std::ranges::find(variant.structs, variant.op_type, &host::TilingStruct::registered_as);
  if (names.empty() && registered != variant.structs.end()) return "::" + registered->layout.struct_name;
  if (names.empty()) {
    for (const project::SourceFile& file : project.kernel_files) {
      if (file.is_header()) names.merge(named_in(file));
    }
  }
  if (names.size() == 1 && names.begin()->find_first_of(",\n") == std::string::npos) return *names.begin();
  return names.empty() ? "" : "BelayRegisteredTiling";
}

Result<std::string> tiling_header(const project::Project& project, const project::KernelChoice& kernel,
                                  const KernelVariant& variant) {
  return fmt::format("#include \"kernel_operator.h\"\n#define BELAY_TILING_STRUCT {}\n{}",
                     default_struct(project, kernel, variant), BELAY_TRY(struct_definitions(variant)));
}

std::string kernel_prelude(bool has_default_struct) {
  return fmt::format(
      "#define BELAY_OPERATOR_KERNEL\n#define BELAY_HAS_TILING_STRUCT {:d}\n"
      "#include \"belay/abi/kernel/kernel_entry.h\"\n#include \"kernel_operator.h\"\n",
      has_default_struct);
}

Result<std::string> kernel_preamble(const project::KernelChoice& kernel, const std::string& default_struct,
                                    const KernelVariant& variant) {
  std::string text =
      fmt::format("#define TILING_KEY_VAR {}UL\n#define BELAY_TILING_STRUCT {}\n", variant.tiling_key, default_struct);
  text += "#ifndef BELAY_UNCHECKED\n#define BELAY_UNCHECKED \"\"\n#endif\n";  // see Fallbacks
  if (variant.selection.is_deterministic) text += "#define DETERMINISTIC_MODE 1\n";
  if (kernel.entry.is_template) text += "#include \"basic_api/template_entry.h\"\n";
  text += enumerator_macros();
  std::set<std::string> names;
  for (const KernelParameter& parameter : variant.parameters) {
    // An in-place output has its input's name, and CANN tells the two apart by a suffix.
    const bool is_in_place = !names.insert(parameter.name).second;
    text += parameter_macros(parameter, upper_case(parameter.name) + (is_in_place ? "_REF" : ""));
  }

  return text + BELAY_TRY(struct_definitions(variant));
}

Result<std::string> kernel_unit(const project::KernelChoice& kernel, const std::string& path,
                                const std::string& default_struct, const KernelVariant& variant,
                                const std::vector<project::DeviceFunction>& not_inline) {
  std::string text = BELAY_TRY(kernel_preamble(kernel, default_struct, variant));
  const std::string file = project::string_literal(path);
  text += fmt::format("#line 1 {}\n{}\n\n", file, project::to_standard_cpp(kernel.file->text));
  if (!kernel.entry.has_plain_form) return text + entry_definition(kernel.entry, file, not_inline);
  project::KernelEntry plain = kernel.entry;
  plain.is_template = false;
  return text + fmt::format("#ifdef {}\n{}#else\n{}#endif\n", project::kPlainEntryMacro,
                            entry_definition(plain, file, not_inline),
                            entry_definition(kernel.entry, file, not_inline));
}

}  // namespace belay::toolchain
