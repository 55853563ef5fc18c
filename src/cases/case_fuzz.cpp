// Cases whose "fuzz" fields a Python function fills in.
#include "cases/case_fields.h"
#include "cases/case_file.h"
#include "cases/expect/interpreter.h"
#include "cases/json_input.h"

namespace belay::cases {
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

Result<FiledCase> read_drawn(const FiledCase& filed, std::string_view drawn_json) {
  const FiledCase::Fuzz& fuzz = *filed.fuzz;
  Json description = *fuzz.description;
  BELAY_TRY(fill_in(description, BELAY_TRY(parse_json(drawn_json))));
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

Result<FiledCase> draw_fuzzed_case(const FiledCase& filed, const Request& base) {
  const FiledCase::Fuzz& fuzz = *filed.fuzz;
  PythonQuestion question("fuzz", fuzz.script);
  question.add(fuzz.function);
  question.add(fmt::format("{} {}", base.seed, fuzz.number));
  const auto answer = question.ask(base.timeout_seconds);
  if (!answer) return error("{} needs {}", fuzz.script.string(), answer.failure().message);
  auto drawn =
      answer->complaint.empty() ? read_drawn(filed, as_text(answer->arrays.at(0).bytes)) : Error{answer->complaint};
  if (!drawn) return error("{} in {} fails: {}", fuzz.function, fuzz.script.string(), drawn.failure().message);
  return drawn;
}

}  // namespace belay::cases
