#include "base/debug_file.h"

#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace belay {

DebugFile::DebugFile(const fs::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)), dwarf_(dwarf_begin(descriptor_, DWARF_C_READ)) {}

DebugFile::~DebugFile() {
  dwarf_end(dwarf_);
  close(descriptor_);
}

std::vector<Dwarf_Die> DebugFile::units() const {
  std::vector<Dwarf_Die> all;
  Dwarf_Die entry;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;)
    all.push_back(entry);
  return all;
}

const std::vector<DebugFile::InlinedCall>& DebugFile::calls_in(Dwarf_Die unit) const {
  const auto [known, is_new] = calls_.try_emplace(dwarf_dieoffset(&unit));
  std::vector<InlinedCall>& calls = known->second;
  if (!is_new) return calls;
  visit_entries(unit, [&](Dwarf_Die& entry) {
    if (dwarf_tag(&entry) != DW_TAG_inlined_subroutine) return;
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &begin, &end)) > 0;)
      calls.push_back({entry, begin, end});
  });
  return calls;
}

// dwarf_addrdie needs an index that Clang does not write, and dwarf_getscopes misses the functions of local classes.
std::vector<DebugLine> DebugFile::lines_at(uint64_t address) const {
  std::vector<DebugLine> lines;
  for (Dwarf_Die& unit : units()) {
    Dwarf_Line* innermost = dwarf_haspc(&unit, address) > 0 ? dwarf_getsrc_die(&unit, address) : nullptr;
    Dwarf_Files* files = nullptr;
    if (innermost == nullptr || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) continue;
    Dwarf_Attribute attribute;
    const char* directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    const auto add = [&](const char* file, int line) {
      if (file != nullptr && line != 0) lines.push_back({directory == nullptr ? "" : directory, file, line});
    };
    for (auto [entry, begin, end] : calls_in(unit)) {
      if (address >= begin && address < end)
        add(dwarf_filesrc(files, number_of(entry, DW_AT_call_file), nullptr, nullptr),
            number_of(entry, DW_AT_call_line));
    }
    int line = 0;
    dwarf_lineno(innermost, &line);
    add(dwarf_linesrc(innermost, nullptr, nullptr), line);
    break;
  }
  std::ranges::reverse(lines);
  return lines;
}

std::vector<CodeStretch> DebugFile::stretches() const {
  std::vector<CodeStretch> all;
  for (Dwarf_Die& unit : units()) {
    Dwarf_Lines* rows = nullptr;
    Dwarf_Files* files = nullptr;
    size_t count = 0;
    if (dwarf_getsrclines(&unit, &rows, &count) != 0 || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) continue;
    for (size_t i = 0; i + 1 < count; ++i) {
      Dwarf_Line* row = dwarf_onesrcline(rows, i);
      CodeStretch stretch{.file = dwarf_linesrc(row, nullptr, nullptr)};
      bool is_past_end = false;
      dwarf_lineendsequence(row, &is_past_end);
      dwarf_lineaddr(row, &stretch.begin);
      dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &stretch.end);
      dwarf_lineno(row, &stretch.line);
      dwarf_linecol(row, &stretch.column);
      if (!is_past_end) all.push_back(stretch);
    }
    for (auto [entry, begin, end] : calls_in(unit)) {
      all.push_back({begin, end, dwarf_filesrc(files, number_of(entry, DW_AT_call_file), nullptr, nullptr),
                     static_cast<int>(number_of(entry, DW_AT_call_line)), 0, true});
    }
  }
  std::erase_if(
      all, [](const CodeStretch& each) { return each.file == nullptr || each.line == 0 || each.end <= each.begin; });
  return all;
}

bool is_library_header(std::string_view file) {
  constexpr std::string_view kFolders[] = {"/include/ascendc/", "/include/belay/", "/include/c++/",
                                           "/usr/include/",     "/lib/gcc/",       "/lib/clang/"};
  return std::ranges::any_of(kFolders, [&](std::string_view folder) { return file.find(folder) != file.npos; });
}

std::vector<Dwarf_Die> children_of(Dwarf_Die entry) {
  std::vector<Dwarf_Die> children;
  for (int end = dwarf_child(&entry, &entry); end == 0; end = dwarf_siblingof(&entry, &entry))
    children.push_back(entry);
  return children;
}

void visit_entries(Dwarf_Die entry, const std::function<void(Dwarf_Die&)>& visit) {
  visit(entry);
  for (const Dwarf_Die& child : children_of(entry)) visit_entries(child, visit);
}

std::string name_in(Dwarf_Die entry) {
  const char* name = dwarf_diename(&entry);
  return name == nullptr ? "" : name;
}

bool is_record(Dwarf_Die entry) {
  const int tag = dwarf_tag(&entry);
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

std::optional<Dwarf_Die> type_of(Dwarf_Die entry) {
  Dwarf_Attribute type;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &type), &entry) == nullptr ||
      dwarf_peel_type(&entry, &entry) != 0)
    return std::nullopt;
  return dwarf_tag(&entry) == DW_TAG_enumeration_type ? type_of(entry) : entry;
}

uint64_t number_of(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, attribute, &found), &number);
  return number;
}

}  // namespace belay
