#include "toolchain/debug_info.h"

#include <dwarf.h>

#include <optional>

#include "base/data_type.h"
#include "base/debug_file.h"
#include "toolchain/objects.h"

namespace belay::toolchain {
namespace {

using host::Field;

DataType number_type(uint64_t encoding, uint64_t bytes) {
  if (encoding == DW_ATE_boolean) return DataType::kBool;
  const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  const char* kind = encoding == DW_ATE_float ? "float" : is_signed ? "int" : "uint";
  const auto parsed = parse_data_type(fmt::format("{}{}", kind, 8 * bytes));
  return parsed ? *parsed : DataType::kOther;
}

// All dimensions become one; an array of structs becomes a struct of members named by index.
Field with_elements(Field array, Field element) {
  array.struct_name = element.struct_name;
  array.type = element.type;
  array.is_array = element.struct_name.empty();
  for (uint64_t i = 0; !array.is_array && i * element.bytes < array.bytes; ++i) {
    element.name = std::to_string(i);
    element.offset_bytes = i * element.bytes;
    array.members.push_back(element);
  }
  return array;
}

Field field_of(Dwarf_Die type, std::string name, uint64_t offset_bytes) {
  Dwarf_Word bytes = 0;
  dwarf_aggregate_size(&type, &bytes);
  Field field{.name = std::move(name), .offset_bytes = offset_bytes, .bytes = bytes};
  if (const auto element = type_of(type); element && dwarf_tag(&type) == DW_TAG_array_type)
    return with_elements(std::move(field), field_of(*element, "", 0));
  if (dwarf_tag(&type) == DW_TAG_base_type) field.type = number_type(number_of(type, DW_AT_encoding), bytes);
  if (!is_record(type)) return field;
  field.struct_name = name_in(type).empty() ? "struct" : name_in(type);
  for (Dwarf_Die& child : children_of(type)) {
    const auto member_type = type_of(child);
    const bool is_stored = dwarf_tag(&child) == DW_TAG_member && dwarf_hasattr(&child, DW_AT_declaration) == 0 &&
                           dwarf_hasattr(&child, DW_AT_bit_size) == 0;
    if (!member_type || (!is_stored && dwarf_tag(&child) != DW_TAG_inheritance)) continue;
    Field member = field_of(*member_type, name_in(name_in(child).empty() ? *member_type : child),
                            number_of(child, DW_AT_data_member_location));
    if (member.type != DataType::kOther || !member.members.empty()) field.members.push_back(std::move(member));
  }
  return field;
}

}  // namespace

host::Place place_in_recipe(const fs::path& file, int line) {
  return {is_inside(file, kCompilersDirectory) ? file.lexically_relative(kCompilersDirectory) : file, line};
}

std::vector<host::Place> source_lines(const fs::path& library, const std::vector<uint64_t>& offsets) {
  const DebugFile debug(library);
  std::vector<host::Place> places;
  for (const uint64_t offset : offsets) {
    for (const auto& [directory, file, line] : debug.lines_at(offset)) places.push_back(place_in_recipe(file, line));
  }
  return places;
}

Result<host::Field> plain_struct_layout(const fs::path& library, const std::string& name,
                                        std::optional<uint64_t> bytes) {
  const size_t scope_end = name.rfind("::", name.find('<'));
  const std::string last_name = scope_end == std::string::npos ? name : name.substr(scope_end + 2);
  const DebugFile debug(library);
  std::optional<Field> layout;
  for (const Dwarf_Die& unit : debug.units()) {
    visit_entries(unit, [&](Dwarf_Die& entry) {
      if (layout || name_in(entry) != last_name) return;
      const auto record = dwarf_tag(&entry) == DW_TAG_typedef ? type_of(entry) : entry;
      if (record && is_record(*record) &&
          bytes.value_or(number_of(*record, DW_AT_byte_size)) == number_of(*record, DW_AT_byte_size))
        layout = field_of(*record, "", 0);
    });
    if (!layout) continue;
    layout->struct_name = name;
    return std::move(*layout);
  }
  return error("the debug information does not describe {}", name);
}

}  // namespace belay::toolchain
