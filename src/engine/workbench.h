// What the cases of one project share, so that each library is built and questioned once.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "cases/expect/interpreter.h"
#include "findings/finding_text.h"
#include "host/description.h"
#include "isa/instruction.h"
#include "project/project.h"

namespace belay::runner {

struct BuiltHost {
  fs::path library;
  host::LibraryDescription description;
};

// What a kernel library says of itself as it loads.
struct KernelTraits {
  isa::KernelType type = isa::KernelType::kVectorOnly;
  bool declares_type = false;
  std::set<uint64_t> tiling_keys;
  size_t parameter_count = 0;
};

struct BuiltKernel {
  host::Place entry;
  KernelTraits traits;
  fs::path vector_side;
  fs::path cube_side;  // empty unless the kernel type has cube cores
  bool auto_sync = true;
  std::vector<Finding> findings;  // what the source alone shows
};

// Adds its own lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& total_seconds) : total_seconds_(total_seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  ~Stopwatch() { total_seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  double& total_seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Workbench {
  explicit Workbench(project::Project opened) : project(std::move(opened)), sources(project.root) {}

  const project::Project project;
  SourceLines sources;
  Interpreter python;
  double compile_seconds = 0;  // after the host side was built

  std::optional<BuiltHost> host;
  std::map<std::string, fs::path> device_tilings;                                   // by operator
  std::map<std::string, host::Field> plain_layouts;                                 // by struct
  std::map<std::string, Result<BuiltKernel>> kernels;                               // by all that a build depends on
  std::map<std::pair<std::string, uint64_t>, std::vector<host::Place>> code_lines;  // by library and offset
};

}  // namespace belay::runner
