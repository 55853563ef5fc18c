// What the Python package asks, as the requests of the libraries.
#pragma once

#include "bounds.h"
#include "cases/json_input.h"
#include "cases/request.h"
#include "process/link.h"

namespace belay::app {

using cases::Json;

class Question {
 public:
  // The message must outlive this object and its requests.
  Question(const process::Message& message, Json json) : message_(message), json_(std::move(json)) {}

  const Json& operator[](std::string_view key) const { return cases::member_of(json_, key); }

  std::string_view part(const Json& value) const { return message_.at(value.at("part")); }
  // Of a part, or of any other value as an attribute would be written. Empty for null.
  std::string text(const Json& value) const;
  // Of one value, or of each in a list.
  std::vector<std::string> texts(const Json& values) const;
  std::vector<cases::NamedText> named_texts(const Json& object) const;
  std::vector<cases::NamedText> ranges() const;

  // Leaves `number` as it is if the option is not given.
  template <typename T, typename Number>
  Status read_number(const char* option, Bounds<T> bounds, Number& number) const {
    if ((*this)[option].is_null()) return {};
    const Result<T> read = bounds.read(text((*this)[option]));
    if (!read) return read.failure().within(fmt::format("{}: ", option));
    number = *read;
    return {};
  }

  // Calls `parse` on each input's or output's name and text, and attaches its array to `spec_in` what that gives.
  template <typename Parse, typename SpecIn>
  auto tensors(const char* side, Parse parse, SpecIn spec_in) const
      -> Result<std::vector<std::remove_cvref_t<decltype(*parse({}))>>> {
    std::vector<std::remove_cvref_t<decltype(*parse({}))>> all;
    for (const Json& tensor : (*this)[side]) {
      all.push_back(BELAY_TRY(parse({tensor.at("name"), text(tensor.at("text"))})));
      BELAY_TRY(attach_values(tensor, std::invoke(spec_in, all.back())));
    }
    return all;
  }

  // A sweep's tensors and ranges are not yet whole, so they are left to `tensors` and `ranges`.
  Result<cases::Request> request_without_tensors() const;
  Result<cases::Request> request() const;

 private:
  Status attach_values(const Json& tensor, cases::TensorSpec& spec) const;
  Status read_build(cases::Request& request) const;
  Status read_policy(Policy& policy) const;
  Status read_checks(cases::Request& request) const;
  Status read_expectations(cases::Request& request) const;

  const process::Message& message_;
  Json json_;
};

}  // namespace belay::app
