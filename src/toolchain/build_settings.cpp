#include "toolchain/build_settings.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "toolchain/cmake_script.h"

namespace belay::toolchain {
namespace {

using Words = std::vector<std::string>;

// Those that hold an OpDef, a tiling function or an InferShape function.
constexpr std::string_view kHostTargets[] = {"optiling", "opsproto", "op_host_aclnn", "op_host_aclnnInner",
                                             "op_host_aclnnExc"};

bool has_command(const fs::path& directory, std::string_view name) {
  return std::ranges::count(read_cmake_script(directory), name, &CMakeCommand::name) != 0;
}

// The nearest folder whose script declares a project.
fs::path repository_of(const fs::path& root) {
  for (fs::path directory = root; directory.has_relative_path(); directory = directory.parent_path()) {
    if (has_command(directory, "project")) return directory;
  }
  return root;
}

class Reader {
 public:
  explicit Reader(const std::vector<fs::path>& directories) : root_(directories.at(0)) {
    const fs::path repository = repository_of(root_);
    variables_["CMAKE_SOURCE_DIR"] = variables_["PROJECT_SOURCE_DIR"] = repository.string();
    // Any other project that happens to lie around this one has nothing to say of it.
    if (has_command(root_, "target_sources")) read(repository, repository == root_);
    for (const fs::path& directory : directories) read(directory, true);
    read_directories_.insert(repository);
    read_directories_.erase("");
    for (const fs::path& directory : read_directories_) settings.scripts.push_back(directory / "CMakeLists.txt");
    std::set<std::string> seen;
    for (const std::string_view target : kHostTargets) add_flags_of(std::string(target), seen);
  }

  BuildSettings settings;

 private:
  struct Target {
    Command flags;
    Words links;
  };

  void read(const fs::path& directory, bool is_the_projects) {
    if (!read_directories_.insert(directory).second) return;
    for (const CMakeCommand& command : read_cmake_script(directory)) {
      variables_["CMAKE_CURRENT_SOURCE_DIR"] = variables_["CMAKE_CURRENT_LIST_DIR"] = directory.string();
      const Words words = expand(command.arguments, variables_);
      if (command.is_conditional || words.empty()) continue;
      if (command.name == "set") {
        variables_[words[0]] = fmt::to_string(fmt::join(words.begin() + 1, std::ranges::find(words, "CACHE"), ";"));
      } else if (command.name == "add_subdirectory" && !is_the_projects) {
        std::error_code failure;
        const fs::path inner = fs::canonical(directory / words[0], failure);
        if (!failure) read(inner, inner == root_);
      } else if (command.name.starts_with("target_")) {
        read_target_command(command.name, words, directory, is_the_projects);
      } else if (is_the_projects &&
                 (command.name == "add_ops_compile_options" || command.name == "npu_op_kernel_options")) {
        read_kernel_options(words, command.name == "npu_op_kernel_options" ? 1 : 0, directory);
      }
    }
  }

  void read_target_command(const std::string& name, const Words& words, const fs::path& directory,
                           bool is_the_projects) {
    Target& target = targets_[words[0]];
    for (const std::string& word : std::span(words).subspan(1)) {
      if (word == "PRIVATE" || word == "PUBLIC" || word == "INTERFACE") continue;
      if (name == "target_link_libraries") target.links.push_back(word);
      if (name == "target_include_directories") add_flag(target.flags, "-I" + word, directory);
      if (name == "target_compile_definitions")
        add_flag(target.flags, word.starts_with("-D") ? word : "-D" + word, directory);
      if (name == "target_compile_options") add_flag(target.flags, word, directory);
      const fs::path source = (directory / word).lexically_normal();
      if (name == "target_sources" && is_the_projects && std::ranges::count(kHostTargets, words[0]) != 0 &&
          std::ranges::count(settings.host_sources, source) == 0)
        settings.host_sources.push_back(source);
    }
  }

  // The operator is named after OP_NAME, or else at `name_index`.
  void read_kernel_options(const Words& words, size_t name_index, const fs::path& directory) {
    BuildSettings::KernelFlags& entry = settings.kernel_flags.emplace_back();
    std::string keyword;
    for (size_t i = name_index; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (word == "OP_NAME" || word == "COMPUTE_UNIT" || word == "OPTIONS") {
        keyword = word;
      } else if (keyword == "OPTIONS") {
        add_flag(entry.flags, word, directory);
      } else if (keyword == "COMPUTE_UNIT") {
        entry.compute_units.push_back(word);
      } else if (word != "ALL") {
        entry.op_type = word;
      }
    }
  }

  // Leaves out CANN's own folders, which an unknown variable begins, and the choice of CANN's old string ABI.
  void add_flag(Command& flags, const std::string& flag, const fs::path& directory) const {
    if (flag.starts_with("-D") && flag.size() > 2 && !flag.starts_with("-D_GLIBCXX")) flags.push_back(flag);
    if (!flag.starts_with("-I")) return;
    const fs::path folder = (directory / flag.substr(2)).lexically_normal();
    if (folder.string().starts_with(variables_.at("CMAKE_SOURCE_DIR"))) flags.push_back("-I" + folder.string());
  }

  void add_flags_of(const std::string& name, std::set<std::string>& seen) {
    if (!seen.insert(name).second) return;
    const Target& target = targets_[name];
    for (const std::string& flag : target.flags) {
      if (std::ranges::count(settings.host_flags, flag) == 0) settings.host_flags.push_back(flag);
    }
    for (const std::string& link : target.links) add_flags_of(link, seen);
  }

  fs::path root_;
  CMakeVariables variables_;
  std::map<std::string, Target> targets_;
  std::set<fs::path> read_directories_;
};

}  // namespace

Command BuildSettings::kernel_flags_for(const std::string& op_type, const arch::Soc& soc) const {
  const auto is_this_family = [&](const std::string& unit) {
    const auto named = arch::find_soc(lower_case(unit));
    return named && &(*named)->family == &soc.family;
  };
  Command flags;
  for (const KernelFlags& entry : kernel_flags) {
    if ((entry.op_type.empty() || lower_case(entry.op_type) == lower_case(op_type)) &&
        (entry.compute_units.empty() || std::ranges::any_of(entry.compute_units, is_this_family)))
      append(flags, entry.flags);
  }
  return flags;
}

BuildSettings read_build_settings(const std::vector<fs::path>& directories) { return Reader(directories).settings; }

}  // namespace belay::toolchain
