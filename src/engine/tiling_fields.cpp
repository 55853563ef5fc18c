#include "engine/tiling_fields.h"

#include "base/text.h"
#include "host/layout_walk.h"

namespace belay::engine {

std::vector<NumberField> number_fields(const host::Tiling& tiling) {
  std::vector<NumberField> fields;
  for (const host::PlacedField& placed : host::walk(tiling.layout, tiling.data)) {
    if (placed.is_struct()) continue;
    const DataType type = placed.field->type;
    for (uint64_t i = 0; i < placed.bytes.size() / size_bytes(type); ++i) {
      fields.push_back({placed.field->is_array ? fmt::format("{}[{}]", placed.path, i) : placed.path, type,
                        placed.offset_bytes + size_bytes(type, i)});
    }
  }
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
  if (!tiling.loud_data.empty()) store_value(field.type, &tiling.loud_data[field.offset_bytes], 0, *number);
  if (is_floating(field.type) || load_value(field.type, place, 0) == *number) return {};
  return error("{} is of type {}, which cannot hold {}", field.name, name_of(field.type), value.text);
}

}  // namespace belay::engine
