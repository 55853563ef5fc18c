#include "engine/tiling_fields.h"

#include "base/text.h"

namespace belay::runner {
namespace {

void add_fields(std::vector<NumberField>& fields, const host::Field& layout, const std::string& prefix,
                uint64_t offset_bytes) {
  for (const host::Field& field : layout.members) {
    const uint64_t at = offset_bytes + field.offset_bytes;
    if (!field.struct_name.empty()) {
      add_fields(fields, field, prefix + field.name + ".", at);
      continue;
    }
    for (uint64_t i = 0; i < field.bytes / size_bytes(field.type); ++i)
      fields.push_back({prefix + field.name + (field.is_array ? fmt::format("[{}]", i) : ""), field.type,
                        at + size_bytes(field.type, i)});
  }
}

}  // namespace

std::vector<NumberField> number_fields(const host::Tiling& tiling) {
  std::vector<NumberField> fields;
  add_fields(fields, tiling.layout, "", 0);
  std::erase_if(fields, [&](const NumberField& field) {
    return field.offset_bytes + size_bytes(field.type) > tiling.data.size();
  });
  return fields;
}

Result<NumberField> find_field(const host::Tiling& tiling, std::string_view name) {
  std::vector<NumberField> fields = number_fields(tiling);
  std::vector<std::string> names;
  std::ranges::transform(fields, std::back_inserter(names), &NumberField::name);
  if (const auto index = find_name(names, name)) return fields[*index];

  std::erase_if(fields, [&](const NumberField& field) { return lower_case(field.own_name()) != lower_case(name); });
  if (fields.size() == 1) return fields[0];
  if (fields.size() > 1)
    return error("'{}' may be {} or {}; give the whole name", name, fields[0].name, fields[1].name);
  std::erase_if(names, [](const std::string& each) { return each.ends_with(']') && !each.ends_with("[0]"); });
  return error("the tiling has no field '{}'; it has: {}", name, list_or_none(names));
}

Status set_field(host::Tiling& tiling, const NamedText& value) {
  const NumberField field = BELAY_TRY(find_field(tiling, value.name));
  const auto number = parse_number<long double>(value.text);
  if (!number) return error("{} cannot be set to '{}', which is no number", field.name, value.text);
  uint8_t* place = &tiling.data[field.offset_bytes];
  store_value(field.type, place, 0, *number);
  if (is_floating(field.type) || load_value(field.type, place, 0) == *number) return {};
  return error("{} is of type {}, which cannot hold {}", field.name, name_of(field.type), value.text);
}

}  // namespace belay::runner
