#include "project/project.h"

#include <algorithm>
#include <functional>

#include "arch/soc.h"
#include "base/text.h"
#include "project/library_folders.h"
#include "project/project_files.h"
#include "project/staging.h"
#include "project/tokens.h"

namespace belay::project {
namespace {

constexpr uint64_t kMaxSourceBytes = uint64_t{16} << 20;

bool is_header_path(const fs::path& path) {
  return is_one_of(lower_case(path.extension().native()), {".h", ".hpp", ".hh", ".inc"});
}

fs::path subdirectory_named(const fs::path& directory, std::string_view name) {
  const auto names = mapped(subdirectories(directory), [](const fs::path& path) { return path.filename().string(); });
  const auto index = find_name(names, name);
  return index ? directory / names[*index] : fs::path();
}

// With npu_op_package, a project may keep its sources wherever it likes.
bool has_own_layout(const fs::path& directory) {
  if (!subdirectory_named(directory, "op_host").empty()) return false;
  const auto script = read_file(directory / "CMakeLists.txt");
  return script && has_any(lower_case(*script), {"npu_op_package(", "npu_op_package ("});
}

bool is_build_folder(const fs::directory_entry& entry) {
  std::error_code ignored;
  return entry.is_directory(ignored) &&
         (fs::exists(entry.path() / "belay_package", ignored) || fs::exists(entry.path() / "CMakeCache.txt", ignored));
}

Result<SourceFile> read_source(const fs::path& path) {
  if (BELAY_TRY(file_bytes(path)) > kMaxSourceBytes)
    return error("{} is past the limit of 16 MiB for a source file", path.string());
  std::string text = BELAY_TRY(read_file(path));
  if (text.find('\0') != std::string::npos)
    return error("{} holds zero bytes, as UTF-16 does; save it as UTF-8", path.string());
  // The compiler ends a line at a lone carriage return too.
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return SourceFile{path, std::move(text)};
}

Result<std::vector<SourceFile>> read_sources(const fs::path& directory) {
  std::vector<SourceFile> files;
  if (directory.empty()) return files;
  std::error_code failure;
  for (fs::recursive_directory_iterator next(directory, failure), end; !failure && next != end;
       next.increment(failure)) {
    const fs::path& path = next->path();
    // Editors and macOS leave copies whose names start with a dot, and CMake leaves test programs.
    if (path.filename().string().starts_with('.') || path.filename() == "CMakeFiles" || is_build_folder(*next)) {
      next.disable_recursion_pending();
      continue;
    }
    if (!is_header_path(path) && !is_one_of(lower_case(path.extension().native()), {".cpp", ".cc", ".cxx", ".asc"}))
      continue;
    files.push_back(BELAY_TRY(read_source(path)));
  }
  if (failure) return error("cannot read {}: {}", directory.string(), failure.message());
  std::ranges::sort(files, {}, &SourceFile::path);
  return files;
}

bool is_aclnn_interface(const SourceFile& file) {
  // A fallback lets a graph call the interface.
  const auto is_its = [](std::string_view name) {
    return name.starts_with("opdev/") || name.starts_with("aclnn") || name.find("fallback") != std::string_view::npos;
  };
  return std::ranges::any_of(included_names(file.text), is_its) && file.calls_of("OP_ADD").empty() &&
         file.text.find("TilingContext") == std::string::npos;
}

// Where the CMakeLists names the host's sources, those are the ones to build, wherever they lie.
Status take_listed_sources(Project& project) {
  std::vector<fs::path> listed(project.settings.host_sources.begin(), project.settings.host_sources.end());
  std::erase_if(listed, [](const fs::path& path) {
    std::error_code ignored;
    return is_header_path(path) || !fs::is_regular_file(path, ignored);
  });
  // If no listed source has an OpDef, a command that Belay does not know builds those.
  const auto has_op_def = [](const SourceFile& file) { return !file.calls_of("OP_ADD").empty(); };
  const bool lists_op_def = std::ranges::any_of(project.host_files, [&](const SourceFile& file) {
    return std::ranges::count(listed, file.path) != 0 && has_op_def(file);
  });
  const auto is_built = [&](const SourceFile& file) {
    return file.is_header() || std::erase(listed, file.path) != 0 || (!lists_op_def && has_op_def(file));
  };
  if (!listed.empty()) std::erase_if(project.host_files, std::not_fn(is_built));
  for (const fs::path& path : listed) project.host_files.push_back(BELAY_TRY(read_source(path)));
  return {};
}

// Empty if a preset is to choose.
Result<std::string> family_for(const fs::path& root, const std::string& soc) {
  if (cache::changed_at_ns(root / "CMakePresets.json") != 0) return std::string();
  if (!soc.empty()) return std::string(BELAY_TRY(arch::find_soc(soc))->family.name);
  const std::vector<std::string> named = families_named_by(root);
  return named.empty() ? "ascend910b" : named[0];
}

Status take_library(Project& project) {
  LibraryBuild& library = *project.settings.library;
  if (!library.lacks.empty()) return Error{library.lacks};
  for (SourceGroup& group : library.shared) {
    std::erase_if(group.sources, [](const std::string& path) {
      const auto file = read_source(path);
      return file && is_aclnn_interface(*file);
    });
  }
  Command flags = project.flags;
  for (const KernelOptions& options : project.settings.kernel_options) {
    if (options.op_type.empty() || is_inside(options.place.file, project.root)) append(flags, options.flags);
  }
  const Staging staging = stage(mapped(project.kernel_files, &SourceFile::path), flags, project.root, project.settings);
  for (const fs::path& path : staging.borrowed) project.kernel_files.push_back(BELAY_TRY(read_source(path)));
  project.staging_flags = BELAY_TRY(place_in_cache(staging));
  return {};
}

Result<Project> open_source_file(const fs::path& source, const Choices& choices) {
  if (!is_header_path(source) &&
      !is_one_of(lower_case(source.extension().native()), {".cpp", ".cc", ".cxx", ".asc", ".cce"}))
    return error("{} is neither an operator project, with an op_host folder, nor a source file with a kernel",
                 source.string());
  Project project{{.root = source.parent_path(), .host_directory = source.parent_path()}};
  project.flags = choices.flags;
  project.direct = choices.direct;
  project.family = BELAY_TRY(arch::find_soc(choices.soc.empty() ? "ascend910b" : choices.soc))->family.name;
  project.kernel_files = {BELAY_TRY(read_source(source))};
  for (const fs::path& path : files_of(project)) {
    if (path != source) project.kernel_files.push_back(BELAY_TRY(read_source(path)));
  }
  return project;
}

}  // namespace

bool SourceFile::is_header() const { return is_header_path(path); }

std::vector<std::string> SourceFile::calls_of(std::string_view macro) const {
  if (text.find(macro) == std::string::npos) return {};
  return mapped(macro_arguments(tokenize(text), macro),
                [](const Token& arguments) { return std::string(arguments.text); });
}

Command Project::host_flags() const {
  Command all = settings.host_flags;
  append(all, flags);
  return all;
}

std::string Project::display_path(const fs::path& path) const {
  if (path.empty()) return "";
  const fs::path whole = (root / path).lexically_normal();
  return is_inside(whole, root) ? whole.lexically_relative(root) : whole;
}

fs::path Project::movable_path(const fs::path& path) const {
  if (!is_inside(path, root) && !is_inside(path, settings.top)) return path;
  const fs::path relative = path.lexically_relative(root);
  return relative.native().find_first_of("-=@") == 0 ? "." / relative : relative;  // which a compiler would misread
}

Result<Project> open_project(const fs::path& directory, const Choices& choices, bool with_tests) {
  std::error_code failure;
  Project project{{.root = fs::canonical(directory, failure)}};
  if (failure) return error("cannot open the project {}: {}", directory.string(), failure.message());
  if (fs::is_regular_file(project.root, failure)) return open_source_file(project.root, choices);
  project.host_directory = subdirectory_named(project.root, "op_host");
  project.kernel_directory = subdirectory_named(project.root, "op_kernel");
  if (has_own_layout(project.root)) project.host_directory = project.kernel_directory = project.root;
  if (project.host_directory.empty()) {
    std::vector<std::string> nearby;
    for (const fs::path& child : subdirectories(directory)) {
      if (!subdirectory_named(child, "op_host").empty()) nearby.push_back(child.string());
    }
    return error("{} is not an operator project: it has no op_host folder{}", directory.string(),
                 nearby.empty() ? "" : "; these have: " + list_or_none(nearby));
  }
  project.host_files = BELAY_TRY(read_sources(project.host_directory));
  const bool shares_a_folder = project.host_directory == project.kernel_directory;
  project.kernel_files = shares_a_folder ? project.host_files : BELAY_TRY(read_sources(project.kernel_directory));
  if (shares_a_folder) {
    const auto is_kernels = [](const SourceFile& file) {
      return has_any(file.text, {"__global__", "kernel_operator.h"});
    };
    const auto is_hosts = [](const SourceFile& file) {
      return has_any(file.text, {"register/", "TilingContext", "OP_ADD"});
    };
    std::erase_if(project.host_files,
                  [&](const SourceFile& file) { return file.is_header() ? is_kernels(file) : !is_hosts(file); });
    std::erase_if(project.kernel_files,
                  [&](const SourceFile& file) { return file.is_header() ? is_hosts(file) : !is_kernels(file); });
  }
  BuildChoices build{.third_party = choices.third_party, .with_tests = with_tests};
  const std::string family = BELAY_TRY(family_for(project.root, choices.soc));
  project.settings = BELAY_TRY(read_build_settings(project, build));
  project.flags = choices.flags;
  if (project.settings.library) {
    project.family = build.compute_unit = family;
    if (project.settings.compute_units != Command{family})
      project.settings = BELAY_TRY(read_build_settings(project, build));
  }
  if (project.settings.library) BELAY_TRY(take_library(project));
  BELAY_TRY(take_listed_sources(project));
  std::erase_if(project.host_files, is_aclnn_interface);
  if (std::ranges::all_of(project.host_files, &SourceFile::is_header))
    return error("{} has no .cpp file", project.host_directory.string());
  return project;
}

bool lies_in_library(const fs::path& directory) {
  return std::ranges::any_of(std::array{directory, directory / "op_host"}, [](const fs::path& folder) {
    const auto script = read_file(folder / "CMakeLists.txt");
    return script && script->find("modules_sources") != std::string::npos;
  });
}

std::vector<fs::path> projects_in(const fs::path& folder) {
  if (!subdirectory_named(folder, "op_host").empty()) return {folder};
  std::vector<fs::path> found;
  for (const fs::path& child : subdirectories(folder)) {
    const std::string name = child.filename();
    std::error_code ignored;
    const bool is_passed_over = name.starts_with('.') || fs::is_symlink(child, ignored) ||
                                is_one_of(name, {"build", "common", "tests", "third_party"});
    if (!is_passed_over) std::ranges::copy(projects_in(child), std::back_inserter(found));
  }
  return found.empty() && has_own_layout(folder) ? std::vector{folder} : found;
}

fs::path project_above(const fs::path& file) {
  std::error_code ignored;
  const fs::path whole = fs::weakly_canonical(fs::absolute(file), ignored);
  for (fs::path folder = whole.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (!subdirectory_named(folder, "op_host").empty())
      return file.is_absolute() ? folder : fs::proximate(folder, ignored);
  }
  return {};
}

Result<KernelChoice> find_kernel(const Project& project, const std::string& op_type, const std::string& built_source,
                                 const std::string& file_override, const std::string& entry_override) {
  std::vector<KernelChoice> choices;
  for (const SourceFile& file : project.kernel_files) {
    for (KernelEntry& entry : find_entries(file.text)) choices.push_back({&file, std::move(entry)});
  }
  if (choices.empty())
    return error("{} has no __global__ function in op_kernel, so {} has no kernel to run", project.root.string(),
                 op_type);

  // Each preference applies only if some entry meets it.
  const auto prefer = [&](const std::function<bool(const KernelChoice&)>& test) {
    if (std::ranges::any_of(choices, test)) std::erase_if(choices, std::not_fn(test));
  };
  prefer([&](const KernelChoice& choice) { return is_inside(choice.file->path, project.root); });
  prefer([&](const KernelChoice& choice) { return choice.file->path == project.kernel_directory / built_source; });
  prefer([&](const KernelChoice& choice) { return choice.file->path.native().ends_with("/" + built_source); });
  prefer([&](const KernelChoice& choice) {
    return (choice.file->path.parent_path() / choice.file->path.stem()).native().ends_with("/" + file_override);
  });
  prefer([&](const KernelChoice& choice) { return choice.entry.name == entry_override; });
  prefer([&](const KernelChoice& choice) { return letters_of(choice.entry.name) == letters_of(op_type); });
  prefer(
      [&](const KernelChoice& choice) { return letters_of(choice.file->path.stem().string()) == letters_of(op_type); });
  prefer([&](const KernelChoice& choice) { return !choice.file->is_header(); });
  prefer([&](const KernelChoice& choice) { return choice.file->path.parent_path() == project.kernel_directory; });
  if (choices.size() == 1) return choices[0];
  const auto names = mapped(choices, [&](const KernelChoice& choice) {
    return fmt::format("{} in {}", choice.entry.name, project.display_path(choice.file->path));
  });
  return error("cannot tell which is the kernel of {}: {}; name the entry after the operator, in snake case", op_type,
               list_or_none(names));
}

}  // namespace belay::project
