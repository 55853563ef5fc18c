#include "toolchain/debug_info.h"

#include <algorithm>
#include <map>

#include "base/data_type.h"
#include "base/text.h"
#include "process/process.h"

namespace belay::toolchain {
namespace {

using host::Field;

// One debugging information entry. Names lose their DW_TAG_ and DW_AT_.
struct Entry {
  std::string_view tag;
  std::map<std::string_view, std::string_view> attributes;
  std::vector<const Entry*> children;

  std::string_view text(std::string_view attribute) const {
    const auto found = attributes.find(attribute);
    return found == attributes.end() ? "" : found->second;
  }

  // readelf writes numbers in decimal or with 0x, and references as <0x...>.
  uint64_t number(std::string_view attribute) const {
    const std::string digits(text(attribute).substr(text(attribute).starts_with('<') ? 1 : 0));
    return std::strtoull(digits.c_str(), nullptr, 0);
  }

  bool is_record() const { return tag == "structure_type" || tag == "class_type" || tag == "union_type"; }
};

class Entries {
 public:
  // Lines are " <depth><offset>: Abbrev Number: 5 (DW_TAG_member)", then "    <offset>   DW_AT_name : value".
  explicit Entries(std::string_view dump) {
    std::vector<Entry*> open;
    for (const std::string_view line : split(dump, '\n')) {
      if (const size_t tag = line.find("(DW_TAG_"); tag != std::string_view::npos && line.starts_with(" <")) {
        open.resize(std::min<size_t>(open.size(), std::strtoul(&line[2], nullptr, 10)));
        Entry& entry = by_offset_[std::strtoull(&line[line.find("><") + 2], nullptr, 16)];
        entry.tag = line.substr(tag + 8, line.find(')', tag) - tag - 8);
        if (!open.empty()) open.back()->children.push_back(&entry);
        open.push_back(&entry);
      } else if (const size_t name = line.find("DW_AT_"); name != std::string_view::npos && !open.empty()) {
        const size_t colon = line.find(':', name);
        std::string_view value = trim(line.substr(colon + 1));
        if (const size_t end = value.find("): "); value.starts_with('(') && end != std::string_view::npos)
          value.remove_prefix(end + 3);
        open.back()->attributes[trim(line.substr(name + 6, colon - name - 6))] = value;
      }
    }
  }

  const Entry* find_record(std::string_view name, uint64_t bytes) const {
    for (const auto& [offset, entry] : by_offset_) {
      if (entry.text("name") != name) continue;
      const Entry* record = entry.tag == "typedef" ? type_of(entry) : &entry;
      if (record != nullptr && record->is_record() && record->number("byte_size") == bytes) return record;
    }
    return nullptr;
  }

  Field describe(const Entry& type, std::string name, uint64_t offset_bytes) const {
    Field field{.name = std::move(name), .offset_bytes = offset_bytes, .bytes = type.number("byte_size")};
    if (type.tag == "array_type") return describe_array(type, std::move(field));
    if (type.tag == "base_type") field.type = number_type(type);
    if (!type.is_record()) return field;
    field.struct_name = type.text("name").empty() ? "struct" : type.text("name");
    for (const Entry* child : type.children) {
      const Entry* member_type = type_of(*child);
      const bool is_stored = child->tag == "member" && !child->attributes.contains("declaration") &&
                             !child->attributes.contains("bit_size");
      if (member_type == nullptr || (!is_stored && child->tag != "inheritance")) continue;
      const std::string_view member_name =
          child->text("name").empty() ? member_type->text("name") : child->text("name");
      Field member = describe(*member_type, std::string(member_name), child->number("data_member_location"));
      if (member.type != DataType::kOther || !member.members.empty()) field.members.push_back(std::move(member));
    }
    return field;
  }

 private:
  // Through typedefs, qualifiers and enumerations.
  const Entry* type_of(const Entry& entry) const {
    const auto found = by_offset_.find(entry.number("type"));
    if (found == by_offset_.end()) return nullptr;
    const std::string_view tag = found->second.tag;
    return tag == "typedef" || tag == "const_type" || tag == "volatile_type" || tag == "enumeration_type"
               ? type_of(found->second)
               : &found->second;
  }

  static DataType number_type(const Entry& type) {
    constexpr uint64_t kBoolean = 2;
    constexpr uint64_t kFloat = 4;
    constexpr uint64_t kSigned = 5;
    constexpr uint64_t kSignedChar = 6;
    const uint64_t encoding = type.number("encoding");
    if (encoding == kBoolean) return DataType::kBool;
    const char* kind = encoding == kFloat ? "float" : encoding == kSigned || encoding == kSignedChar ? "int" : "uint";
    const auto parsed = parse_data_type(fmt::format("{}{}", kind, 8 * type.number("byte_size")));
    return parsed ? *parsed : DataType::kOther;
  }

  // All dimensions become one; an array of structs becomes a struct of members named by index.
  Field describe_array(const Entry& type, Field field) const {
    uint64_t count = 1;
    for (const Entry* range : type.children)
      count *= range->attributes.contains("count") ? range->number("count") : range->number("upper_bound") + 1;
    const Entry* element_type = type_of(type);
    if (element_type == nullptr) return field;
    Field element = describe(*element_type, "", 0);
    field.bytes = count * element.bytes;
    field.struct_name = element.struct_name;
    field.type = element.type;
    field.is_array = element.struct_name.empty();
    for (uint64_t i = 0; !field.is_array && i < count; ++i) {
      element.name = std::to_string(i);
      element.offset_bytes = i * element.bytes;
      field.members.push_back(element);
    }
    return field;
  }

  std::map<uint64_t, Entry> by_offset_;
};

}  // namespace

std::vector<host::Place> source_lines(const fs::path& library, const std::vector<uint64_t>& offsets) {
  Command command{"addr2line", "-i", "-e", library.string()};
  for (const uint64_t offset : offsets) command.push_back(fmt::format("{:#x}", offset));
  const auto finished = offsets.empty() ? Finished{} : run_program(command);
  std::vector<host::Place> places;
  if (!finished) return places;
  for (std::string_view line : split(finished->output, '\n')) {
    line = line.substr(0, line.rfind(" (discriminator"));
    const size_t colon = line.rfind(':');
    const auto number = colon == std::string_view::npos ? std::nullopt : parse_number<int>(line.substr(colon + 1));
    if (number.value_or(0) != 0) places.push_back({std::string(line.substr(0, colon)), *number});
  }
  return places;
}

Result<host::Field> plain_struct_layout(const fs::path& library, const std::string& name, uint64_t bytes) {
  const Finished dump = BELAY_TRY(run_program({"readelf", "--debug-dump=info", library.string()}));
  const Entries entries(dump.output);
  const size_t scope_end = name.rfind("::", name.find('<'));
  const Entry* record = entries.find_record(scope_end == std::string::npos ? name : name.substr(scope_end + 2), bytes);
  if (record == nullptr) return error("the debug information does not describe {}", name);
  Field layout = entries.describe(*record, "", 0);
  layout.struct_name = name;
  return layout;
}

}  // namespace belay::toolchain
