#include "toolchain/local_variables.h"

#include <dwarf.h>

#include <algorithm>
#include <set>

#include "base/debug_file.h"
#include "toolchain/debug_info.h"

namespace belay::toolchain {
namespace {

using Base = LocalVariable::Base;
using Kind = LocalVariable::Kind;

// DWARF's numbers.
#ifdef __x86_64__
constexpr int kFramePointerRegister = 6;
constexpr int kStackPointerRegister = 7;
#else
constexpr int kFramePointerRegister = 29;
constexpr int kStackPointerRegister = 31;
#endif

// Nothing unless the attribute is an expression of one step.
std::optional<Dwarf_Op> single_step(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if (dwarf_getlocation(dwarf_attr(&entry, attribute, &found), &steps, &count) != 0 || count != 1) return {};
  return *steps;
}

std::optional<Base> base_in_register(int number) {
  if (number == kFramePointerRegister) return Base::kFramePointer;
  return number == kStackPointerRegister ? std::optional(Base::kStackPointer) : std::nullopt;
}

// Nothing for what a library's header declares, or the compiler makes.
std::optional<host::Place> authors_place(Dwarf_Die entry) {
  const char* file = dwarf_decl_file(&entry);
  int line = 0;
  if (file == nullptr || dwarf_decl_line(&entry, &line) != 0 ||
      dwarf_hasattr_integrate(&entry, DW_AT_artificial) != 0 || is_library_header(file))
    return {};
  return place_in_recipe(file, line);
}

bool holds_bools(Dwarf_Die type) {
  if (dwarf_tag(&type) != DW_TAG_array_type) return number_of(type, DW_AT_encoding) == DW_ATE_boolean;
  const auto element = type_of(type);
  return element && holds_bools(*element);
}

class VariableSearch {
 public:
  void visit(Dwarf_Die entry) {
    for (int end = dwarf_child(&entry, &entry); end == 0; end = dwarf_siblingof(&entry, &entry)) {
      const int tag = dwarf_tag(&entry);
      if (tag == DW_TAG_namespace && (name_in(entry) == "std" || name_in(entry) == "__gnu_cxx")) continue;
      if (tag == DW_TAG_subprogram) add_function(entry);
      visit(entry);
    }
  }

  std::vector<LocalVariable> found;

 private:
  // Of the copies of an inline function, the linker keeps one.
  void add_function(Dwarf_Die function) {
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    if (dwarf_lowpc(&function, &begin) != 0 || dwarf_highpc(&function, &end) != 0 || begin == 0) return;
    const auto frame = single_step(function, DW_AT_frame_base);
    if (!frame || !functions_.insert(begin).second) return;
    const auto base =
        frame->atom == DW_OP_call_frame_cfa ? Base::kFrameAddress : base_in_register(frame->atom - DW_OP_reg0);
    if (base) add_scope(function, {.function_begin = begin, .function_end = end, .base = *base});
  }

  void add_scope(Dwarf_Die scope, const LocalVariable& frame) {
    for (Dwarf_Die& child : children_of(scope)) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) add_scope(child, frame);
      const auto step = tag == DW_TAG_variable ? single_step(child, DW_AT_location) : std::nullopt;
      if (!step) continue;
      const auto base = step->atom == DW_OP_fbreg ? frame.base : base_in_register(step->atom - DW_OP_breg0);
      const auto place = authors_place(child);
      if (!base || !place) continue;
      LocalVariable variable = frame;
      std::tie(variable.name, variable.place, variable.base) = std::tuple(name_in(child), *place, *base);
      variable.offset_bytes = static_cast<int64_t>(step->number);
      add_parts(child, std::move(variable));
    }
  }

  // `entry` is a variable, a member or a base class.
  void add_parts(Dwarf_Die entry, LocalVariable whole) {
    auto type = type_of(entry);
    if (!type || dwarf_aggregate_size(&*type, &whole.bytes) != 0) return;
    whole.is_bool = holds_bools(*type);
    const size_t index = found.size();
    found.push_back(whole);
    if (!is_record(*type) || !authors_place(*type)) return;
    const std::vector<Dwarf_Die> children = children_of(*type);
    if (std::ranges::any_of(children, [](Dwarf_Die child) { return dwarf_hasattr(&child, DW_AT_bit_size) != 0; }))
      return;
    found[index].kind = Kind::kHolder;
    for (Dwarf_Die child : children) {
      const bool is_base = dwarf_tag(&child) == DW_TAG_inheritance;
      if (const auto base = is_base ? type_of(child) : std::nullopt; base && name_in(*base) == "TilingDef")
        whole.kind = Kind::kTilingField;
      const bool is_stored = dwarf_tag(&child) == DW_TAG_member && dwarf_hasattr(&child, DW_AT_declaration) == 0;
      if (!is_base && !is_stored) continue;
      LocalVariable part = whole;
      part.offset_bytes += static_cast<int64_t>(number_of(child, DW_AT_data_member_location));
      if (!name_in(child).empty()) part.name += "." + name_in(child);
      part.place = authors_place(child).value_or(whole.place);
      add_parts(child, std::move(part));
    }
  }

  std::set<uint64_t> functions_;
};

}  // namespace

std::vector<LocalVariable> local_variables(const fs::path& library) {
  const DebugFile debug(library);
  VariableSearch search;
  for (const Dwarf_Die& unit : debug.units()) search.visit(unit);
  return std::move(search.found);
}

}  // namespace belay::toolchain
