// Operator projects in scratch folders, and the belay command run on them.
#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/npy.h"
#include "process/process.h"

namespace belay::test {

using process::Command;

// The parts of the --json report that tests look at.
struct Answer {
  struct Found {
    std::string rule;
    std::string severity;
    std::string file;
    int line;
    std::string message;
  };

  int status = 0;
  std::string json;
  std::string error;
  std::string standard_error;
  std::vector<Found> findings;

  // The value at a JSON pointer such as "/tiling/key", as compact JSON; empty if there is none.
  std::string at(const std::string& pointer) const;
  // With a "?" after each warning.
  std::vector<std::string> rules() const;
};

class Project {
 public:
  // A copy of one of examples/, or an empty folder.
  explicit Project(const std::string& example = "", const std::string& folder_name = "project");

  const fs::path& root() const { return root_; }
  // A place beside the project.
  std::string scratch(const std::string& name) const { return scratch_.path() / name; }

  void write(const std::string& file, const std::string& text) const;
  std::string read(const std::string& file) const;
  // `from` must be there.
  void replace(const std::string& file, const std::string& from, const std::string& to) const;
  // The number of the first line that has `text`.
  int line_of(const std::string& file, const std::string& text) const;

  // `arguments` are split at spaces; `more` are not.
  Answer run(const std::string& arguments, const Command& more = {}) const { return ask("run", arguments, more); }
  Answer tile(const std::string& arguments, const Command& more = {}) const { return ask("tile", arguments, more); }
  Answer profile(const std::string& arguments, const Command& more = {}) const {
    return ask("profile", arguments, more);
  }
  Answer tune(const std::string& arguments, const Command& more = {}) const { return ask("tune", arguments, more); }
  Answer sweep(const std::string& arguments, const Command& more = {}) const { return ask("sweep", arguments, more); }

  template <typename T>
  std::string save(const std::string& name, const TensorType& type, const std::vector<T>& values) const {
    EXPECT_TRUE(
        write_npy(scratch(name), type, {reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T)}));
    return scratch(name);
  }

 private:
  Answer ask(const std::string& command, const std::string& arguments, const Command& more) const;

  ScratchDirectory scratch_;
  fs::path root_;
};

// Standard output and standard error together.
process::Finished belay(Command arguments);

// The body of an OpDef's constructor, a tiling function's body and a kernel make a whole operator named Probe.
struct Probe {
  std::string op_def = R"(Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}); Output("y").Follow("x");)";
  std::string fields = "TILING_DATA_FIELD_DEF(uint32_t, count);";
  std::string tiling = "data.set_count(context->GetInputTensor(0)->GetShapeSize());";
  std::string host_extras;
  std::string kernel;

  void write_to(const Project& project) const;
};

template <typename T>
std::vector<T> load(const fs::path& npy_file) {
  const auto header = read_npy_header(npy_file);
  if (!header) {
    ADD_FAILURE() << header.failure().message;
    return {};
  }
  std::vector<T> values(header->type.bytes() / sizeof(T));
  EXPECT_TRUE(read_npy_data(npy_file, *header, {reinterpret_cast<uint8_t*>(values.data()), header->type.bytes()}));
  return values;
}

inline const std::string kBelayPath = BELAY_BUILD_DIR "/bin/belay";
inline const std::string kScaleAddHost = "op_host/scale_add.cpp";
inline const std::string kScaleAddKernel = "op_kernel/scale_add.cpp";
inline const std::string kScaleAddCase = "--input x=float32:3001 --input y=float32:3001 --expect z=x*alpha+y";

}  // namespace belay::test
