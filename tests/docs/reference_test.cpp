// The pages of docs/reference that are made from Belay's tables. `make docs` writes them.
#include <gtest/gtest.h>

#include <map>
#include <ranges>

#include "arch/soc.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "isa/opcodes.h"
#include "isa/pages.h"
#include "isa/support.h"
#include "library/catalog.h"
#include "report/rule_book.h"
#include "toolchain/missing_names.h"

namespace belay::test {
namespace {

using arch::Arch;
using toolchain::DocumentedName;
using toolchain::Support;
using Words = std::vector<std::string>;

// Markdown would take these for markup.
std::string escaped(std::string_view text) {
  std::string plain;
  for (const char c : text)
    plain += std::string_view("<*|").find(c) == std::string_view::npos ? std::string{c} : std::string{'\\', c};
  return plain;
}

std::string rules_page() {
  std::string index;
  std::string sections;
  for (const std::string& id : report::rule_ids()) {
    const report::RulePage rule = *report::find_rule(id);
    index += fmt::format("| [`{0}`](#{0}) | {1} |\n", id, escaped(rule.summary));
    sections += fmt::format("\n## {}\n\n{}\n\n{}\n", id, escaped(rule.summary), escaped(rule.explanation));
    for (const auto& [heading, version] :
         {std::pair("Faulty", &report::ExamplePart::faulty), {"Corrected", &report::ExamplePart::corrected}}) {
      std::string code;
      for (const report::ExamplePart& part : rule.example) {
        if (!(part.*version).empty()) code += fmt::format("// {}\n{}", part.title, part.*version);
      }
      if (!code.empty()) sections += fmt::format("\n{}:\n\n```cpp\n{}```\n", heading, code);
    }
  }
  return fmt::format(R"(# Rules

Every finding names one rule. `belay explain RULE` prints the same text as this page.

Each rule has a faulty example and a corrected one. In an example of a kernel, `x` is an input and `y` is an output. Each
has 64 floats. `a` and `b` are tensors in UB that hold 256 floats.

| Rule | Meaning |
|---|---|
{}{})",
                     index, sections);
}

Words members_of(uint64_t set, const auto& name_of_bit) {
  Words names;
  for (int bit = 0; bit < 64; ++bit) {
    if ((set >> bit & 1) != 0) names.emplace_back(name_of_bit(bit));
  }
  return names;
}

std::string dtypes_in(isa::TypeSet types) {
  if (types == ~isa::TypeSet{0}) return "any";
  return fmt::to_string(
      fmt::join(members_of(types, [](int bit) { return name_of(static_cast<DataType>(bit)); }), ", "));
}

// One row of a table for each distinct cell, with the architectures that have it. An empty cell makes no row.
std::string rows_by_arch(std::string_view first_cells, const auto& cell_on) {
  std::vector<std::pair<std::string, std::vector<int>>> groups;
  for (const Arch arch : arch::kArchs) {
    const std::string cell = cell_on(arch);
    if (cell.empty() || arch == Arch::k1001) continue;
    auto group = std::ranges::find(groups, cell, &decltype(groups)::value_type::first);
    if (group == groups.end()) group = groups.insert(group, {cell, {}});
    group->second.push_back(static_cast<int>(arch));
  }
  std::string rows;
  for (const auto& [cell, archs] : groups)
    rows += fmt::format("| {} | {} | {} |\n", first_cells, fmt::join(archs, ", "), cell);
  return rows;
}

std::string dtype_rows(std::string_view calls, const isa::Support& types) {
  return rows_by_arch(calls, [&](Arch arch) {
    const std::string lacking = dtypes_in(types.missing[arch] & ~types.taken[arch]);
    return dtypes_in(types.taken[arch]) +
           (lacking.empty() ? "" : ". The chip also takes these, but Belay does not: " + lacking);
  });
}

std::string conversion_rows(std::string_view calls, const isa::Conversion& conversion) {
  return rows_by_arch(
      fmt::format("{} | {} | {}", calls, name_of(conversion.from), name_of(conversion.to)),
      [&](Arch arch) -> std::string {
        const uint64_t modes = conversion.modes.taken[arch];
        if (conversion.modes.missing[arch] != 0) return "The chip has this conversion, but Belay does not";
        if (modes == ~uint64_t{0}) return "any";
        return fmt::to_string(fmt::join(members_of(modes, [](int bit) { return isa::kCastModeNames[bit]; }), ", "));
      });
}

std::string page_rows(const isa::PageRow& row) {
  return rows_by_arch(fmt::format("`{}`{}", fmt::join(split(row.calls, ' '), "`, `"), row.form), [&](Arch arch) {
    if (row.socs[arch] == isa::Standing::kLacking) return std::string("None. The call is an error");
    if (row.socs[arch] == isa::Standing::kOmitted) return std::string("None. The call is a warning");
    return dtypes_in(row.types.taken[arch]) + (row.other_types == isa::Standing::kLacking ? ". Others are errors" : "");
  });
}

std::string tables_of_dtypes() {
  std::map<int, Words> families;
  for (const arch::Soc& soc : arch::all_socs()) {
    Words& names = families[static_cast<int>(soc.arch())];
    if (std::ranges::count(names, soc.family.name) == 0) names.emplace_back(soc.family.name);
  }
  std::string archs;
  for (const auto& [number, names] : families)
    archs += fmt::format("| {} | `{}` |\n", number, fmt::join(names, "`, `"));

  std::string basic;
  std::string conversions;
  for (const isa::OpcodeRow& row : isa::kOpcodes) {
    if (row.calls.empty()) continue;
    const std::string calls = fmt::format("`{}`", fmt::join(split(row.calls, ' '), "`, `"));
    basic += dtype_rows(calls, row.types.same);
    for (const isa::Conversion& conversion : row.types.conversions) conversions += conversion_rows(calls, conversion);
  }
  basic += dtype_rows("Comparisons with `CMPMODE::EQ` also take", isa::kEqualityTypes);
  basic += dtype_rows("Comparisons with a scalar also take", isa::kScalarComparisonTypes);
  basic += dtype_rows("Atomic copies", isa::kAtomicTypes);

  std::string forms;
  for (const isa::PageRow& row : isa::kPages) forms += page_rows(row);

  std::map<std::string, std::string> high_level;
  for (const library::ApiRow& row : library::all_apis()) {
    high_level[name_of(row.api)] = rows_by_arch(fmt::format("`{}`", name_of(row.api)), [&](Arch arch) {
      return row.support.is_documented[arch] ? dtypes_in(row.support.types[arch]) : "";
    });
  }
  return fmt::format(R"(
## Architectures

The tables give an architecture by its number, which is the value of `__NPU_ARCH__`. They leave out 1001, because Belay
does not follow the documentation's dtypes for it.

| Architecture | Families of SoCs |
|---|---|
{}
## Dtypes of basic calls

This table is for a source and a destination of the same dtype. Any other dtype is the error `unsupported-dtype`.

| Calls | Architectures | Dtypes |
|---|---|---|
{}
On 3510, element-wise calls and reductions take 8-bit and 64-bit dtypes only in the form with a count.

## Forms of basic calls

These forms have SoCs and dtypes of their own. A dtype that is not listed gives the warning `beyond-cann`, unless the
row says that it is an error.

| Form | Architectures | Dtypes |
|---|---|---|
{}
## Conversions of basic calls

| Calls | From | To | Architectures | Rounding modes |
|---|---|---|---|---|
{}
## Dtypes of high-level calls

These are the dtypes of the source. For a call without a source, they are the dtypes of the result. If a call is listed
only for 3510, other architectures refuse it. Any other call also runs on an architecture that is not listed, with the
warning `beyond-cann`.

| Call | Architectures | Dtypes |
|---|---|---|
{})",
                     archs, basic, forms, conversions, fmt::join(high_level | std::views::values, ""));
}

// A paragraph of names in lines of at most 120 characters.
std::string paragraph(std::string_view heading, const Words& names) {
  std::string text;
  std::string line = fmt::format("**{}:**", heading);
  for (const std::string& name : names) {
    if (line.size() + name.size() + 3 > 120) text += std::exchange(line, "") + "\n";
    line += fmt::format("{}`{}`", line.empty() ? "" : " ", name);
  }
  return names.empty() ? "" : fmt::format("\n{}{}\n", text, line);
}

std::string lists_of_names() {
  const std::vector<DocumentedName> names = *toolchain::documented_names();
  const std::vector<Support> support = *toolchain::support_of(names);
  std::string text;
  for (size_t i = 0; i < names.size();) {
    const std::string& family = names[i].family;
    Words supported;
    std::map<DocumentedName::Kind, Words> lacking;
    for (; i < names.size() && names[i].family == family; ++i) {
      const std::string scope = names[i].scope.substr(0, names[i].scope.find('<')) + "::";
      const std::string name = (scope + names[i].name)
                                   .substr(scope.starts_with("AscendC::") ? 9
                                           : scope == "::"                ? 2
                                                                          : 0);
      if (support[i] == Support::kLacking) lacking[names[i].kind].push_back(name);
      if (support[i] == Support::kPresent && names[i].kind == DocumentedName::Kind::kInNamespace)
        supported.push_back(name);
    }
    text += fmt::format("\n### {}{}\n", upper_case(family.substr(0, 1)), family.substr(1));
    text += paragraph("Supported", supported) +
            paragraph("Not supported", lacking[DocumentedName::Kind::kInNamespace]) +
            paragraph("Members that are not supported", lacking[DocumentedName::Kind::kMember]) +
            paragraph("Headers that are not supported", lacking[DocumentedName::Kind::kHeader]);
  }
  return text;
}

std::string api_page() {
  return fmt::format(R"(# Supported API

This page lists the [dtypes](#architectures) that each call takes. Then it lists the [names](#names) in CANN's
documentation, and says which of them Belay supports.

If your code uses a documented name that Belay does not support, it does not compile. Belay then adds a note below the
compiler's errors:

```
add.cpp:12: note: Belay does not support asc_add (the C API)
```
{}
## Names

- The lists leave out `AscendC::`.
- A name is listed as supported if Belay's headers declare it for at least one SoC. Belay may still lack one of its
  overloads, or refuse a value of one of its parameters.
- A supported class has all its documented members, except those that are listed as not supported.
- If a class or a namespace is not supported, its members are not listed.
{})",
                     tables_of_dtypes(), lists_of_names());
}

void expect_current(const std::string& name, const std::string& text) {
  const fs::path path = BELAY_SOURCE_DIR "/docs/reference/" + name;
  const std::string page = "<!-- `make docs` writes this page. Do not edit it. -->\n" + text;
  if (!environment("BELAY_WRITE_DOCS").empty()) {
    ASSERT_TRUE(write_file(path, {page}));
  }
  const auto stored = read_file(path);
  EXPECT_TRUE(stored && *stored == page) << path << " is stale; run `make docs`";
}

TEST(ReferencePages, OfRulesIsCurrent) { expect_current("rules.md", rules_page()); }
TEST(ReferencePages, OfTheApiIsCurrent) { expect_current("api.md", api_page()); }

}  // namespace
}  // namespace belay::test
