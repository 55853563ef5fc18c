#include "cases/case_fuzz.h"

#include "base/installation.h"
#include "cases/case_fields.h"
#include "cases/json_input.h"

namespace belay::runner {
namespace {

// The function gives {"input_desc": {"x": {"shape": [8]}}, "output_desc": ..., "attr": {"axis": {"value": 0}}}.
Status fill_in(Json& description, const Json& drawn) {
  for (const char* list : {"input_desc", "output_desc", "attr"}) {
    if (!description.contains(list)) continue;
    for (Json& item : description[list]) {
      const std::string name = item.value("name", "");
      for (const auto& field : item.items()) {
        if (!is_fuzz(field.value())) continue;
        const Json& value = member_of(member_of(member_of(drawn, list), name), field.key());
        if (value.is_null() || is_fuzz(value))
          return error(R"(it gives no ["{}"]["{}"]["{}"])", list, name, field.key());
        field.value() = value;
      }
    }
  }
  return {};
}

Result<FiledCase> read_drawn(const FiledCase& filed, const fs::path& drawn_file) {
  const FiledCase::Fuzz& fuzz = *filed.fuzz;
  Json description = *fuzz.description;
  BELAY_TRY(fill_in(description, BELAY_TRY(parse_json(BELAY_TRY(read_file(drawn_file))))));
  description.erase("fuzz_impl");
  description.erase("fuzz_case_num");
  BELAY_TRY(check_case_fields(description));
  if (BELAY_TRY(combinations_of(description)).size() != BELAY_TRY(combinations_of(*fuzz.description)).size())
    return error("it gives several values for one field; give one at each call");
  FiledCase drawn{filed.file, filed.name};
  BELAY_TRY(read_case(description, fuzz.combination, drawn));
  return drawn;
}

}  // namespace

Result<FiledCase> draw_fuzzed_case(const FiledCase& filed, Interpreter& python, uint64_t seed) {
  const FiledCase::Fuzz& fuzz = *filed.fuzz;
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(cache_directory()));
  const fs::path result = scratch.path() / "case.json";
  const auto complaint = python.ask_of(
      fuzz.script, {"fuzz", fuzz.function, fmt::format("{} {}", seed, fuzz.number), fs::absolute(result).string()});
  if (!complaint) return error("{} needs {}", fuzz.script.string(), complaint.failure().message);
  auto drawn = complaint->empty() ? read_drawn(filed, result) : Error{*complaint};
  if (!drawn) return error("{} in {} fails: {}", fuzz.function, fuzz.script.string(), drawn.failure().message);
  return drawn;
}

}  // namespace belay::runner
