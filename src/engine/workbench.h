// What the cases of one project share, so that each library is built, loaded and questioned once.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>

#include "engine/worker/tasks.h"
#include "engine/worker/worker.h"
#include "findings/finding_text.h"
#include "process/wire.h"
#include "project/direct_kernel.h"
#include "project/project.h"
#include "toolchain/variable_checks.h"

namespace belay::engine {

struct BuiltHost {
  fs::path library;
  host::LibraryDescription description;
  size_t digest = std::hash<std::string>()(process::encode(description));
};

struct NamedPlace {
  std::string name;
  host::Place place;
};

struct BuiltKernel {
  host::Place entry;
  KernelTraits traits;
  LoadKernel sides;
  bool auto_sync = true;
  std::vector<Finding> findings;  // what the source alone shows
  // Those that it may read unset where no hook sees it. Nothing if the compiler cannot tell.
  std::optional<std::vector<NamedPlace>> variables_in_doubt;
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
  explicit Workbench(project::Project opened, fs::path worker_program = {})
      : project(std::move(opened)), sources(project.root), worker(perform_task, std::move(worker_program)) {}

  const project::Project project;
  SourceLines sources;
  Worker worker;
  Worker spare_worker = worker.twin();  // for calls that must leave no trace in the first
  // Set before anything is built. Each call of a tiling function or a kernel then adds to `coverage`.
  bool is_covered = false;
  std::vector<CodeCovered> coverage;
  double compile_seconds = 0;  // after the host side was built

  std::optional<std::vector<fs::path>> files;  // all that the project is built from
  std::optional<std::vector<Finding>> misspelt_comments;
  std::optional<BuiltHost> host;
  std::optional<project::DirectKernel> direct_kernel;
  std::map<std::string, fs::path> device_tilings;                                   // by operator
  std::map<std::string, host::Field> plain_layouts;                                 // by struct
  std::map<std::string, Result<BuiltKernel>> kernels;                               // by all that a build depends on
  std::map<std::pair<std::string, uint64_t>, std::vector<host::Place>> code_lines;  // by library and offset
  // By the usual vector side.
  std::map<std::pair<std::string, toolchain::UnsetVariables>, std::optional<LoadKernel>> rebuilt_kernels;
};

}  // namespace belay::engine
