#include "scaffold/new_project.h"

#include <algorithm>
#include <cctype>

#include "base/installation.h"
#include "base/text.h"
#include "scaffold/stand_in.h"
#include "toolchain/program/aclnn_source.h"

namespace belay::scaffold {
namespace {

constexpr uint64_t kMaxPrototypeBytes = uint64_t{1} << 20;

// Each template under share/belay/new, and where it goes.
constexpr std::pair<std::string_view, std::string_view> kFiles[] = {{"host.cpp", "op_host/{}.cpp"},
                                                                    {"tiling.h", "op_host/{}_tiling.h"},
                                                                    {"kernel.cpp", "op_kernel/{}.cpp"},
                                                                    {"cases.json", "tests/{}_cases.json"},
                                                                    {"reference.py", "tests/{}_reference.py"},
                                                                    {"test.py", "tests/test_{}.py"}};

constexpr std::pair<std::string_view, std::string_view> kBuildFiles[] = {{"top.cmake", "CMakeLists.txt"},
                                                                         {"host.cmake", "op_host/CMakeLists.txt"},
                                                                         {"kernel.cmake", "op_kernel/CMakeLists.txt"},
                                                                         {"build.sh", "build.sh"}};

// A template that is an example under another name. Its tests are in the folder of its own name.
struct ExampleTemplate {
  std::string_view name;
  const char* example;
  const char* type;  // null for an extension, which is no operator project
  const char* stem;
  const char* formula;
};
constexpr ExampleTemplate kExampleTemplates[] = {
    {"row-wise", "rms_norm", "RmsNormRows", "rms_norm_rows", "y = x / sqrt(mean(x * x) + epsilon) * gamma"},
    {"matmul", "matmul", "MatmulBias", "matmul_bias", "c = a * b + bias"},
    {"pytorch", "pytorch_extension", nullptr, "my_ops", nullptr}};

using Files = std::map<fs::path, std::string>;

std::string camel_case(std::string_view name) {
  std::string result;
  bool begins_word = true;
  for (const unsigned char letter : name) {
    const bool parts_words = letter == '_' || letter == '-' || letter == ' ' || letter == '.';
    if (!parts_words) result += static_cast<char>(begins_word ? std::toupper(letter) : letter);
    begins_word = parts_words;
  }
  return result;
}

Result<std::string> fill(std::string_view name, Fillings& fillings) {
  const std::string text = BELAY_TRY(read_file(installation_prefix() / "share/belay/new" / fmt::format("{}.in", name)));
  std::string result;
  for (const std::string_view line : split(trim(text), '\n')) {
    const std::vector<std::string_view> pieces = split(line, '@');
    if (pieces.size() == 3 && trim(pieces[0]).empty() && pieces[2].empty()) {
      for (const std::string& entry : fillings[std::string(pieces[1])])
        result += fmt::format("{}{}\n", entry.empty() ? "" : pieces[0], entry);
    } else if (trim(line).starts_with("@pytest")) {
      result += fmt::format("{}\n", line);
    } else {
      for (size_t i = 0; i < pieces.size(); ++i)
        result +=
            i % 2 == 0 ? std::string(pieces[i]) : fmt::to_string(fmt::join(fillings[std::string(pieces[i])], ", "));
      result += '\n';
    }
  }
  return result;
}

Result<std::vector<Prototype>> read_prototypes(const fs::path& file, const std::string& op_type) {
  if (BELAY_TRY(file_bytes(file)) > kMaxPrototypeBytes)
    return error("{} is past the limit of 1 MiB for a prototype file", file.string());
  auto operators = parse_prototypes(BELAY_TRY(read_file(file)));
  if (!operators) return error("{}: {}", file.string(), operators.failure().message);
  if (op_type.empty()) return operators;
  const auto types = mapped(*operators, &Prototype::type);
  const auto index = find_name(types, op_type);
  if (!index) return error("{} has no operator '{}'; choose from: {}", file.string(), op_type, list_or_none(types));
  return std::vector{(*operators)[*index]};
}

Status check_type(const std::string& type) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (type.empty() || !std::ranges::all_of(type, is_plain) || std::isalpha(type[0]) == 0)
    return error("'{}' cannot be an operator's type, which is ASCII letters and digits; give one such as {}", type,
                 Option{"op", "", "MyAdd"});
  const std::string stem = toolchain::snake_case(type);
  if (cpp_name(stem) == stem) return {};
  return error("the kernel of {0} would be named {1}, which is taken; choose a type such as {0}Custom", type, stem);
}

// The file is kept in the project, for msopgen.
Result<std::vector<Prototype>> default_prototype(const std::string& type, Files& files) {
  BELAY_TRY(check_type(type));
  Fillings fillings{{"TYPE", {type}}};
  return parse_prototypes(files[toolchain::snake_case(type) + ".json"] = BELAY_TRY(fill("prototype.json", fillings)));
}

Status add_operator(const StandIn& stand_in, const arch::Soc& soc, Files& files) {
  const std::string& type = stand_in.op.type;
  const std::string stem = toolchain::snake_case(type);
  if (type[0] != '_') BELAY_TRY(check_type(type));
  Fillings fillings{{"TYPE", {type}},
                    {"FILE", {stem}},
                    {"GUARD", {upper_case(stem) + "_TILING_H"}},
                    {"FAMILY", {std::string(soc.family.name)}},
                    {"FORMULA", {stand_in.describe()}}};
  add_host_fillings(stand_in, fillings);
  add_kernel_fillings(stand_in, fillings);
  add_test_fillings(stand_in, fillings);
  for (const auto& [name, place] : kFiles) {
    if (!files.emplace(fmt::format(fmt::runtime(place), stem), BELAY_TRY(fill(name, fillings))).second)
      return error("two operators would have files named {}; choose one with {}", stem, Option{"op"});
  }
  return {};
}

// As CANN's own tools build it, and as they do under `belay exec`.
Status add_build_files(const std::vector<std::string>& types, const arch::Soc& soc, Files& files) {
  Fillings fillings{{"FAMILY", {std::string(soc.family.name)}}};
  for (const std::string& type : types) {
    fillings["KERNEL_SOURCES"].push_back(fmt::format(
        "npu_op_kernel_sources(ascendc_kernels OP_TYPE {} KERNEL_FILE {}.cpp)", type, toolchain::snake_case(type)));
  }
  for (const auto& [name, place] : kBuildFiles) files[place] = BELAY_TRY(fill(name, fillings));
  return {};
}

// An empty folder stays the same folder, as it may be a shell's current one.
Result<NewProject> write_all(NewProject project, const Files& files) {
  const fs::path& directory = project.directory;
  std::error_code failure;
  const bool existed = fs::exists(directory, failure);
  if (existed && !(fs::is_directory(directory, failure) && fs::is_empty(directory, failure)))
    return error("{} is there already, and is not an empty folder; choose another name", directory.string());
  for (const auto& [path, text] : files) {
    Status written = make_directory((directory / path).parent_path());
    if (written) written = write_file(directory / path, {text});
    project.files.push_back(path);
    if (written) continue;
    for (const auto& entry : files) fs::remove_all(directory / *entry.first.begin(), failure);
    if (!existed) fs::remove(directory, failure);
    return written.failure();
  }
  return project;
}

Result<Files> read_example(const std::string& name) {
  const fs::path examples = installation_prefix() / "share/belay/examples";
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(examples)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  const auto index = find_name(names, name);
  if (!index) return error("unknown example '{}'; choose from: {}", name, list_or_none(names));
  const fs::path root = examples / names[*index];
  Files files;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(root)] = BELAY_TRY(read_file(entry));
  }
  return files;
}

Result<NewProject> copy_template(const NewProjectRequest& request, const std::string& type, const arch::Soc& soc) {
  const auto* chosen = std::ranges::find(kExampleTemplates, letters_of(request.kind),
                                         [](const auto& each) { return letters_of(each.name); });
  if (chosen == std::end(kExampleTemplates))
    return error("unknown template '{}'; choose from: elementwise, {}", request.kind,
                 fmt::join(mapped(kExampleTemplates, &ExampleTemplate::name), ", "));
  BELAY_TRY(check_type(type));
  const std::string stem = toolchain::snake_case(type);
  const auto renamed = [&](std::string text) {
    text = replaced(replaced(text, chosen->stem, stem), upper_case(chosen->stem), upper_case(stem));
    return chosen->type == nullptr ? text : replaced(text, chosen->type, type);
  };
  Files files;
  for (const auto& [path, text] : BELAY_TRY(read_example(chosen->example))) files[renamed(path)] = renamed(text);
  if (chosen->type == nullptr) return write_all({request.directory}, files);

  std::string& host = files[fmt::format("op_host/{}.cpp", stem)];
  if (const std::string family = fmt::format("\"{}\"", soc.family.name); !has_any(host, {family}))
    host = replaced(host, "\"ascend910b\"", family);
  Fillings fillings{{"TYPE", {type}}, {"FILE", {stem}}};
  for (const auto& [name, place] : kFiles) {
    if (place.starts_with("tests/"))
      files[fmt::format(fmt::runtime(place), stem)] =
          BELAY_TRY(fill(fmt::format("{}/{}", chosen->name, name), fillings));
  }
  BELAY_TRY(add_build_files({type}, soc, files));
  return write_all({request.directory, {}, {fmt::format("{}: {}", type, chosen->formula)}}, files);
}

}  // namespace

Result<NewProject> create_project(const NewProjectRequest& request) {
  if (!request.example.empty()) {
    const Files files = BELAY_TRY(read_example(request.example));
    return write_all({request.directory.empty() ? fs::path(request.example) : request.directory}, files);
  }
  // msopgen writes ai_core-ascend910b.
  const arch::Soc& soc = *BELAY_TRY(arch::find_soc(request.soc.substr(request.soc.find('-') + 1)));
  if (!soc.has(arch::kCopyPad))
    return error("the template copies with DataCopyPad, which {} lacks; choose another SoC", soc.name);
  if (request.directory.empty() && request.prototype_file.empty()) return error("the project needs a name");

  Files files;
  const auto folder_name = [&] {
    return (fs::absolute(request.directory) / "").lexically_normal().parent_path().filename();
  };
  const auto type = [&] { return request.op_type.empty() ? camel_case(folder_name().string()) : request.op_type; };
  if (!request.kind.empty() && letters_of(request.kind) != "elementwise") {
    if (!request.prototype_file.empty())
      return error("a template has its own signature, so it goes without a JSON file");
    return copy_template(request, type(), soc);
  }
  const std::vector<Prototype> operators =
      BELAY_TRY(request.prototype_file.empty() ? default_prototype(type(), files)
                                               : read_prototypes(request.prototype_file, request.op_type));
  NewProject project{request.directory.empty() ? fs::path(operators[0].type) : request.directory};
  for (const Prototype& op : operators) {
    StandIn stand_in(op);
    stand_in.takes_any_shapes = !request.prototype_file.empty();
    BELAY_TRY(add_operator(stand_in, soc, files));
    project.formulas.push_back(op.type + ": " + stand_in.describe());
  }
  BELAY_TRY(add_build_files(mapped(operators, &Prototype::type), soc, files));
  return write_all(std::move(project), files);
}

}  // namespace belay::scaffold
