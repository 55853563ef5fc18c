#include "project/cmake/library_targets.h"

#include <algorithm>

#include "base/text.h"
#include "project/cmake/doubts.h"
#include "project/tokens.h"

namespace belay::project::cmake {
namespace {

using Words = std::vector<std::string>;

// A target whose name has one of these holds no tiling or InferShape function.
constexpr std::string_view kOtherTargets[] = {"api", "aclnn", "aicpu", "gentask", "opdef", "plugin"};
constexpr std::string_view kDebugLibrary = "tikicpulib::";

bool has_part(const fs::path& path, const fs::path& below, std::string_view part) {
  return is_inside(path, below) && std::ranges::count(path.lexically_relative(below), part) != 0;
}

bool is_compiled(const fs::path& path) {
  return is_source_path(path) && path.extension().native().starts_with(".c") &&
         !path.filename().native().starts_with('.');
}

bool is_for_other_purpose(const std::string& target) { return has_any(lower_case(target), kOtherTargets); }

bool is_there(const fs::path& path) { return cache::changed_at_ns(path) != 0; }

}  // namespace

LibraryTargets::LibraryTargets(const Configuration& configuration, const ProjectFolders& folders,
                               Expressions& expressions)
    : configuration_(configuration), folders_(folders) {
  for (const Call& call : configuration.calls) {
    if (call.name == "belay:executable") targets_[call.arguments.at(0)].is_executable = true;
    if (call.name != "belay:sources") continue;
    Target& target = targets_[call.arguments.at(0)];
    if (target.directory.empty()) target.directory = call.directory;
    for (const std::string& word : call.words()) {
      if (word.starts_with("$<")) target.links += word + ";";
      if (word.starts_with("$<") || !is_compiled(word)) continue;
      add_once(target.sources, call.absolute(word));
      if (is_inside(call.directory, folders.root)) add_once(target.own_sources, call.absolute(word));
    }
  }
  for (const auto& [name, properties] : expressions.libraries()) {
    for (const char* property : {"LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES"}) {
      if (targets_.contains(name) && properties.contains(property))
        targets_[name].links += properties.at(property) + ";";
    }
  }

  for (const auto& [name, target] : targets_) {
    const auto is_hosts = [&](const fs::path& source) {
      const fs::path* owner = owner_of(source);
      return owner != nullptr && has_part(source, *owner, "op_host") && !is_test(source) && is_there(source);
    };
    const auto is_case = [&](const fs::path& source) { return is_inside(source, folders.root) && is_test(source); };
    if (is_for_other_purpose(name)) continue;
    if (std::ranges::any_of(target.sources, is_case)) {
      if (name.ends_with("_cases_obj") || name.starts_with("opkernel_")) test_targets_.push_back(name);
    } else if (!is_test(target.directory) && std::ranges::any_of(target.sources, is_hosts)) {
      host_targets_.push_back(name);
    }
  }
  for (const Words& names : {linked_with_host(), test_targets_, harness_of("op_host"), harness_of("op_kernel")}) {
    for (const std::string& name : names) {
      if (targets_[name].options.empty()) expressions.ask_for_flags(name, targets_[name].options);
    }
  }
}

bool LibraryTargets::is_test(const fs::path& source) const { return has_part(source, configuration_.top, "tests"); }

const fs::path* LibraryTargets::owner_of(const fs::path& source) const {
  const auto found = std::ranges::find_if(configuration_.operators, std::bind_front(is_inside, source));
  return found == configuration_.operators.end() ? nullptr : &*found;
}

Words LibraryTargets::reached_from(const Words& names) const {
  Words reached = names;
  for (size_t i = 0; i < reached.size(); ++i) {
    const std::string links = replaced(targets_.at(reached[i]).links, "/", " ");
    for (const Token& token : tokenize(links)) {
      if (const std::string name(token.text); targets_.contains(name)) add_once(reached, name);
    }
  }
  return reached;
}

// All that a library which takes in one of the host's targets is made of.
Words LibraryTargets::linked_with_host() const {
  Words linked = host_targets_;
  for (const auto& [name, target] : targets_) {
    const Words parts = reached_from({name});
    if (is_for_other_purpose(name) || std::ranges::find_first_of(parts, host_targets_) == parts.end()) continue;
    for (const std::string& part : parts) {
      if (!is_for_other_purpose(part)) add_once(linked, part);
    }
  }
  return linked;
}

// The library's own code that its test programs for that side are made of.
Words LibraryTargets::harness_of(std::string_view side) const {
  Words programs;
  for (const auto& [name, target] : targets_) {
    // The program takes the harness in only if the build has found a test for it.
    const bool is_hosts = name.ends_with("tiling_ut_common_obj") || name.ends_with("infershape_ut_common_obj");
    if (target.is_executable ? target.directory.filename() == side : is_hosts && side == "op_host")
      programs.push_back(name);
  }
  return reached_from(programs);
}

// Without the folders of other operators than `owner`, so that their objects serve them all.
Command LibraryTargets::flags_of(const std::string& name, const fs::path& owner) const {
  Command flags = filter_->pick(separate_options(targets_.at(name).options, filter_->top), folders_.host_directory);
  std::erase_if(flags, [&](const std::string& flag) {
    if (!flag.starts_with("-I")) return false;
    const fs::path folder = flag.substr(2);
    if (!is_there(folder) || is_inside(folder, configuration_.scratch)) return true;
    const auto is_around = [&](const fs::path& root) { return folder == root.parent_path() && folder != filter_->top; };
    if (owner.empty()) return owner_of(folder) != nullptr || std::ranges::any_of(configuration_.operators, is_around);
    return owner != folders_.root && is_inside(folder, folders_.root);
  });
  Command all = downloaded_;
  add_new(all, flags);
  return all;
}

void LibraryTargets::take_shared(const std::string& name, LibraryBuild& library) const {
  std::map<fs::path, Words> by_owner;
  for (const fs::path& source : targets_.at(name).sources) {
    const fs::path* owner = owner_of(source);
    const bool is_known = std::ranges::any_of(library.shared, [&](const SourceGroup& group) {
      return std::ranges::count(group.sources, source.native()) != 0;
    });
    if (is_known || !is_there(source) || is_test(source) || is_inside(source, configuration_.scratch) ||
        is_inside(source, folders_.root))
      continue;
    // The library's common folder may have an op_host of its own.
    const bool is_operators = owner == nullptr && has_part(source, configuration_.top, "op_host") &&
                              !is_inside(source, configuration_.top / "common");
    by_owner[owner != nullptr ? *owner : is_operators ? source.parent_path() : fs::path()].push_back(source);
  }
  for (const auto& [owner, sources] : by_owner)
    library.shared.push_back({sources, flags_of(name, owner), owner.empty()});
}

TestTarget LibraryTargets::test_target(const std::string& name) const {
  const Target& target = targets_.at(name);
  TestTarget test{{.flags = flags_of(name, folders_.root)}};
  if (const size_t at = target.links.find(kDebugLibrary); at != std::string::npos) {
    const size_t start = at + kDebugLibrary.size();
    test.kernel_soc = target.links.substr(start, target.links.find_first_of(";>", start) - start);
  }
  for (const fs::path& source : target.sources) {
    if (is_inside(source, folders_.root) && is_test(source)) {
      test.cases.sources.push_back(source);
    } else if (!test.kernel_soc.empty()) {
      test.kernel_files.push_back(source);
    }
  }
  const std::string side = test.kernel_soc.empty() ? "op_host" : "op_kernel";
  Words taken;
  // The host's harness stands in for some of the library's common code.
  for (const Words& names : {harness_of(side), harness_of("op_host")}) {
    for (const std::string& part : names) {
      const Target& other = targets_.at(part);
      if (other.is_executable && other.directory.filename() != side) continue;
      if (other.is_executable) test.run_folder = other.directory.lexically_relative(configuration_.top);
      SourceGroup group{.flags = flags_of(part, {}), .is_optional = true};
      for (const fs::path& source : other.sources) {
        if (is_test(source) && owner_of(source) == nullptr && is_there(source) &&
            std::ranges::count(taken, source.native()) == 0)
          group.sources.push_back(taken.emplace_back(source));
      }
      if (!group.sources.empty()) test.harness.push_back(std::move(group));
    }
  }
  return test;
}

void LibraryTargets::take(const FlagFilter& filter, const Command& downloaded, BuildSettings& settings) {
  filter_ = &filter;
  downloaded_ = downloaded;
  for (const auto& [name, target] : targets_) {
    const bool is_hosts = std::ranges::count(host_targets_, name) != 0;
    const bool has_definitions = name.find("opdef") != std::string::npos || name.starts_with("op_host_aclnn");
    for (const fs::path& source : is_hosts ? target.sources : has_definitions ? target.own_sources : Target().sources) {
      if (!is_inside(source, folders_.root)) continue;
      add_once(settings.host_sources, source);
      settings.library->generates_interface |= name.ends_with("aclnn") || name.ends_with("opdef_aclnn_obj");
    }
  }
  for (const std::string& name : host_targets_) {
    add_new(settings.host_flags, flags_of(name, folders_.root));
  }
  add_new(settings.host_flags, downloaded);
  settings.splits_host_sources = true;
  for (const std::string& name : linked_with_host()) take_shared(name, *settings.library);
  for (const std::string& name : test_targets_) settings.library->tests.push_back(test_target(name));
  targets_[""];
  TestTarget& unlisted = settings.library->unlisted_tests = test_target("");
  unlisted.cases.flags = settings.host_flags;
  for (const SourceGroup& group : unlisted.harness) {
    add_new(unlisted.cases.flags, group.flags);
    add_once(unlisted.cases.flags, "-I" + fs::path(group.sources[0]).parent_path().string());
  }
}

}  // namespace belay::project::cmake
