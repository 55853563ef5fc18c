#include "scaffold/cann_home.h"

#include <sys/utsname.h>

#include "base/installation.h"
#include "base/text.h"

namespace belay::scaffold {
namespace {

constexpr std::string_view kHomeMark = "# Written by `belay aclnn`.";

struct HomeLink {
  fs::path name;
  fs::path target;
};

fs::path installed_cann() { return installation_prefix() / "lib/belay/cann"; }

// A wheel has linker scripts in place of links, and dlopen cannot follow those.
fs::path library_behind(const fs::path& file) {
  constexpr std::string_view kOpening = "INPUT(";
  const Result<std::string> script = fs::is_symlink(file) ? std::string() : read_file(file);
  if (!script || !script->starts_with(kOpening)) return file;
  return real_path(file.parent_path() / script->substr(kOpening.size(), script->find(')') - kOpening.size()));
}

// The places where build scripts look for CANN.
std::vector<HomeLink> links_of(const CannHome& home) {
  const fs::path cann = installed_cann();
  utsname machine{};
  uname(&machine);
  // Programs written for the built-in operators include aclnnop/aclnn_OP.h.
  std::vector<HomeLink> links{{home.root / "bin/setenv.bash", "../set_env.sh"},
                              {home.package() / "include/aclnnop", "."}};
  for (const char* name : {"bin/bisheng", "bin/ccec", "compiler", "tools"})
    links.push_back({home.root / name, cann / name});
  for (const fs::path& folder :
       {home.root, home.root / "runtime", home.root / fmt::format("{}-linux", machine.machine)}) {
    links.push_back({folder / "include", cann / "include"});
    links.push_back({folder / "lib64", home.root / "libraries"});
  }
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(cann / "lib64", absent))
    links.push_back({home.root / "libraries" / file.filename(), library_behind(file)});
  return links;
}

// Another process may be making the same link.
Status make_link(const HomeLink& link) {
  std::error_code failure;
  const auto is_made = [&] {
    std::error_code absent;
    return fs::read_symlink(link.name, absent) == link.target;
  };
  if (is_made()) return {};
  BELAY_TRY(make_directory(link.name.parent_path()));
  if (fs::is_symlink(link.name, failure) && !is_made()) fs::remove(link.name, failure);
  fs::create_symlink(link.target, link.name, failure);
  return is_made() ? Status() : error("cannot make the link {}: {}", link.name.string(), failure.message());
}

}  // namespace

std::vector<CannHome::Variable> CannHome::variables() const {
  const fs::path& prefix = installation_prefix();
  std::vector<Variable> all{
      {"ASCEND_OPP_PATH", root / "opp"},
      {"ASCEND_CUSTOM_OPP_PATH", package().parent_path(), true},
      {"NPU_HOST_LIB", root / "lib64"},
      {"PATH", installed_cann() / "bin", true},
      {"CMAKE_PREFIX_PATH", prefix, true},
      {"LD_LIBRARY_PATH",
       fmt::format("{}:{}:{}", (package() / "lib").string(), (root / "lib64").string(), (prefix / "lib").string()),
       true}};
  for (const char* name :
       {"ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_HOME_DIR", "ASCEND_INSTALL_PATH", "DDK_PATH"})
    all.push_back({name, root});
  return all;
}

Status CannHome::check_replacing(const std::vector<fs::path>& package_files) const {
  const auto script = read_file(root / "set_env.sh");
  const bool is_ours = script && script->starts_with(kHomeMark);
  std::vector<fs::path> paths;
  if (!is_ours) paths = {root / "set_env.sh", root / "opp/vendors/config.ini"};
  if (!is_ours) paths.insert(paths.end(), package_files.begin(), package_files.end());
  std::error_code ignored;
  for (const HomeLink& link : links_of(*this)) {
    if (!is_ours || !fs::is_symlink(link.name, ignored)) paths.push_back(link.name);
  }
  for (const fs::path& path : paths) {
    if (fs::exists(fs::symlink_status(path, ignored)))
      return error("-o would replace {}, which Belay did not write; choose an empty folder", path.string());
  }
  return {};
}

Status CannHome::lay_out() const {
  BELAY_TRY(make_directory(package() / "lib"));
  std::string script = fmt::format("{}\n", kHomeMark);
  for (const auto& [name, value, is_search_path] : variables()) {
    script += fmt::format("export {}={}{}\n", name, shell_quote(value),
                          is_search_path ? fmt::format("\"${{{0}:+:${0}}}\"", name) : "");
  }
  BELAY_TRY(write_file(root / "set_env.sh", {script}));
  BELAY_TRY(write_file(root / "opp/vendors/config.ini", {"load_priority=", vendor, "\n"}));
  for (const HomeLink& link : links_of(*this)) BELAY_TRY(make_link(link));
  return {};
}

}  // namespace belay::scaffold
