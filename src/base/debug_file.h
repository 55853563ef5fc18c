// The debug information of a program or a library, read with libdw.
#pragma once

#include <elfutils/libdw.h>

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "base/file.h"

namespace belay {

struct DebugLine {
  fs::path directory;  // where the compiler ran
  fs::path file;       // as it was told
  int line;
};

// Code of one line, from `begin` up to `end`. The file's name lasts as long as its DebugFile.
struct CodeStretch {
  uint64_t begin;
  uint64_t end;
  const char* file;
  int line;
  int column;
  bool is_inlined_call;  // the code is a function's that this line calls
};

// A file that cannot be read, or has no debug information, has no entries and no lines.
class DebugFile {
 public:
  explicit DebugFile(const fs::path& path);
  DebugFile(const DebugFile&) = delete;
  ~DebugFile();

  // The line at this address in the file, followed by those that it was inlined into.
  std::vector<DebugLine> lines_at(uint64_t address) const;

  std::vector<CodeStretch> stretches() const;
  std::vector<Dwarf_Die> units() const;

 private:
  struct InlinedCall {
    Dwarf_Die entry;
    uint64_t begin;
    uint64_t end;
  };

  const std::vector<InlinedCall>& calls_in(Dwarf_Die unit) const;

  mutable std::map<Dwarf_Off, std::vector<InlinedCall>> calls_;  // by unit; outer ones first
  int descriptor_;
  Dwarf* dwarf_;
};

// Whether a source file is one of Belay's headers or the system's, and so not the author's.
bool is_library_header(std::string_view file);

std::vector<Dwarf_Die> children_of(Dwarf_Die entry);

// Visits the entry, and then all below it.
void visit_entries(Dwarf_Die entry, const std::function<void(Dwarf_Die&)>& visit);

// Empty if it has none.
std::string name_in(Dwarf_Die entry);

// A struct, a class or a union.
bool is_record(Dwarf_Die entry);

// Through typedefs, qualifiers and enumerations.
std::optional<Dwarf_Die> type_of(Dwarf_Die entry);

// 0 if it has none.
uint64_t number_of(Dwarf_Die entry, unsigned attribute);

}  // namespace belay
