#include "project/cmake/downloads.h"

#include <algorithm>

#include "base/option.h"
#include "base/text.h"

namespace belay::project::cmake {
namespace {

// Some libraries take opbase from CANN's installation, which is built from this repository.
constexpr std::string_view kOpbaseRepository = "https://gitcode.com/cann/opbase.git";
// As that installation has them.
constexpr std::string_view kOpbaseHeaders[] = {"include", "include/op_common", "include/op_common/op_host",
                                               "pkg_inc", "pkg_inc/op_common", "pkg_inc/op_common/atvoss"};
constexpr std::pair<std::string_view, std::string_view> kOpbaseKernelHeaders[] = {
    {"common/atvoss", "pkg_inc/op_common/atvoss"}, {"common/op_kernel", "include/op_common/op_kernel"}};

std::string word_after(const std::vector<std::string>& words, std::string_view keyword) {
  const auto found = std::ranges::find(words, keyword);
  return found == words.end() || found + 1 == words.end() ? "" : found[1];
}

std::string clone_command(std::string_view repository, const std::string& commit, const fs::path& folder) {
  const std::string quoted = shell_quote(folder.native());
  return fmt::format("git clone {} {}{}", shell_quote(repository), quoted,
                     commit.empty() ? "" : fmt::format(" && git -C {} checkout {}", quoted, shell_quote(commit)));
}

// FetchContent's repositories that the scripts have asked for, and so have not found.
std::vector<Download> declared_in(const Configuration& configuration) {
  std::vector<Download> declared;
  for (const Call& call : configuration.calls) {
    const std::vector<std::string> words = call.name == "fetchcontent_declare" ? call.words() : Command();
    const std::string folder = word_after(words, "SOURCE_DIR");
    const std::string repository = word_after(words, "GIT_REPOSITORY");
    if (!folder.empty() && !repository.empty())
      declared.push_back({words[0], folder, clone_command(repository, word_after(words, "GIT_TAG"), folder)});
  }
  return declared;
}

// Those inside `top`, of the checkout around it.
std::vector<Download> submodules_of(const fs::path& top, std::vector<std::string>& places) {
  std::vector<Download> submodules;
  for (const fs::path& checkout : {top, top.parent_path()}) {
    const auto text = read_file(places.emplace_back(checkout / ".gitmodules"));
    for (const std::string_view line : split(text ? *text : std::string_view(), '\n')) {
      const auto parts = split(line, '=');
      if (parts.size() != 2 || trim(parts[0]) != "path") continue;
      const fs::path folder = checkout / trim(parts[1]);
      if (is_inside(folder, top)) {
        submodules.push_back({folder.filename(), folder,
                              fmt::format("git -C {} submodule update --init {}", shell_quote(checkout.native()),
                                          shell_quote(trim(parts[1])))});
      }
    }
  }
  return submodules;
}

class Search {
 public:
  Search(const Configuration& configuration, LibraryBuild& library)
      : configuration_(configuration), library_(library) {}

  void add_opbase(const fs::path& expected) {
    const fs::path folder = expected.empty() ? configuration_.third_party / "opbase" : expected;
    if (!has(folder / "include/op_common")) {
      const auto declared = std::ranges::find(library_.missing, "opbase", &Download::name);
      library_.lacks = fmt::format(
          "the library needs opbase, which is not in {}; get it with `{}`, or name the folder that holds it with {}",
          folder.string(),
          declared != library_.missing.end() ? declared->command : clone_command(kOpbaseRepository, "", folder),
          Option{"third-party"});
      return;
    }
    SourceGroup own{.sources = cache::matches_of(folder / "src/op_common/*.cpp", true), .is_optional = true};
    for (const std::string_view headers : kOpbaseHeaders) own.flags.push_back("-I" + (folder / headers).string());
    append(found.host_flags, own.flags);
    library_.shared.push_back(std::move(own));
    for (const auto& [name, headers] : kOpbaseKernelHeaders)
      library_.staged.push_back({std::string(name), folder / headers});
  }

  // The library's own script would put their headers on the compiler's path.
  void add_submodules() {
    for (const Download& submodule : submodules_of(configuration_.top, found.places)) {
      if (!add_headers(submodule.folder, found.kernel_flags) &&
          !add_headers(configuration_.third_party / submodule.name, found.kernel_flags))
        library_.missing.push_back(submodule);
    }
    append(found.host_flags, found.kernel_flags);
  }

  bool add_headers(const fs::path& folder, Command& flags) {
    if (!has(folder / "include")) return false;
    flags.push_back("-I" + (folder / "include").string());
    return true;
  }

  Downloads found;

 private:
  bool has(const fs::path& path) { return cache::changed_at_ns(found.places.emplace_back(path)) != 0; }

  const Configuration& configuration_;
  LibraryBuild& library_;
};

}  // namespace

Downloads find_downloads(const Configuration& configuration, const fs::path& opbase, LibraryBuild& library) {
  library.missing = declared_in(configuration);
  Search search(configuration, library);
  const bool wants_opbase = std::ranges::any_of(configuration.calls, [](const Call& call) {
    return call.name == "belay:package" && call.arguments.at(0) == "OPBASE";
  });
  if (wants_opbase || !opbase.empty()) search.add_opbase(opbase);
  search.add_submodules();
  // Otherwise the system's own will do.
  search.add_headers(configuration.third_party / "json", search.found.host_flags);
  return std::move(search.found);
}

}  // namespace belay::project::cmake
