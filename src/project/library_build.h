// What an operator needs of the library that it lies in, such as ops-nn: code that it shares, and its tests.
#pragma once

#include <string>
#include <vector>

#include "process/process.h"

namespace belay::project {

using process::append;
using process::Command;

// Sources that one target builds.
struct SourceGroup {
  std::vector<std::string> sources;
  Command flags;
  // One that does not compile is left out, unless the operator calls it. Such sources register nothing.
  bool is_optional = false;
};

// The build copies kernels and their headers into one folder, and compiles them there.
struct StagedPath {
  std::string name;  // below that folder
  std::string source;
};

// Other code that the library's own build would download.
struct Download {
  std::string name;
  std::string folder;
  std::string command;  // that gets it
};

// The gtest files of the operator that one target builds.
struct TestTarget {
  SourceGroup cases;
  std::string kernel_soc;                 // empty for tests of the host side
  std::vector<std::string> kernel_files;  // that are built with them
  std::vector<SourceGroup> harness;
  std::string run_folder;  // below the build's folder
};

struct LibraryBuild {
  std::vector<std::string> operators;  // the folders of those that it depends on
  std::vector<SourceGroup> shared;     // their host sources, the library's own, and opbase's
  std::vector<StagedPath> staged;
  std::vector<Download> missing;     // of which only some operators need any
  std::string lacks;                 // why no operator can be built; empty if nothing is in the way
  bool generates_interface = false;  // CANN writes its aclnn functions from the OpDef
  std::vector<TestTarget> tests;
  TestTarget unlisted_tests;  // for files of host tests that no target has
};

}  // namespace belay::project
