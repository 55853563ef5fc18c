#include "support/project.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace belay::test {

std::string Answer::at(const std::string& pointer) const {
  const auto parsed = nlohmann::ordered_json::parse(json);
  const nlohmann::ordered_json::json_pointer path(pointer);
  return parsed.contains(path) ? parsed.at(path).dump() : "";
}

std::vector<std::string> Answer::rules() const {
  std::vector<std::string> names;
  names.reserve(findings.size());
  for (const Found& finding : findings) names.push_back(finding.rule + (finding.severity == "warning" ? "?" : ""));
  return names;
}

Project::Project(const std::string& example, const std::string& folder_name)
    : scratch_(std::move(*ScratchDirectory::create(BELAY_BUILD_DIR "/test-projects"))),
      root_(scratch_.path() / folder_name) {
  fs::create_directory(root_);
  if (!example.empty()) fs::copy(fs::path(BELAY_SOURCE_DIR) / "examples" / example, root_, fs::copy_options::recursive);
}

void Project::write(const std::string& file, const std::string& text) const {
  fs::create_directories((root_ / file).parent_path());
  ASSERT_TRUE(write_file(root_ / file, {text}));
}

std::string Project::read(const std::string& file) const { return *read_file(root_ / file); }

void Project::replace(const std::string& file, const std::string& from, const std::string& to) const {
  std::string text = read(file);
  const size_t at = text.find(from);
  ASSERT_NE(at, std::string::npos) << from << " is not in " << file;
  write(file, text.replace(at, from.size(), to));
}

int Project::line_of(const std::string& file, const std::string& text) const {
  const std::string source = read(file);
  return 1 + static_cast<int>(std::ranges::count(source.substr(0, source.find(text)), '\n'));
}

Answer Project::ask(const std::string& command, const std::string& arguments, const Command& more) const {
  // The shell only parts the two streams; every argument reaches belay untouched.
  Command words{"sh", "-c", R"(exec "$@" 2>"$0")", scratch("stderr"), kBelayPath, command, root_, "--json"};
  for (const std::string_view word : split(trim(arguments), ' ')) words.emplace_back(word);
  words.insert(words.end(), more.begin(), more.end());
  const process::Finished finished = *process::run_program(words);

  Answer answer{.status = finished.status, .json = finished.output, .standard_error = *read_file(scratch("stderr"))};
  const auto parsed = nlohmann::ordered_json::parse(answer.json);
  answer.error = parsed.value("error", "");
  for (const auto& finding : parsed.at("findings"))
    answer.findings.push_back(
        {finding["rule"], finding["severity"], finding["file"], finding["line"], finding["message"]});
  return answer;
}

process::Finished belay(Command arguments) {
  arguments.insert(arguments.begin(), kBelayPath);
  return *process::run_program(arguments);
}

void Probe::write_to(const Project& project) const {
  project.write("op_host/probe.cpp", fmt::format(R"(#include "register/op_def_registry.h"
{3}
namespace optiling {{
BEGIN_TILING_DATA_DEF(ProbeData)
{0}
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Probe, ProbeData)
static ge::graphStatus Tile(gert::TilingContext* context) {{
  ProbeData data;
  context->SetBlockDim(1);
  context->GetWorkspaceSizes(1)[0] = 0;
  {1}
  data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(data.GetDataSize());
  return ge::GRAPH_SUCCESS;
}}
}}
namespace ops {{
struct Probe : OpDef {{
  explicit Probe(const char* name) : OpDef(name) {{
    {2}
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
  }}
}};
OP_ADD(Probe);
}}
)",
                                                 fields, tiling, op_def, host_extras));
  project.write("op_kernel/probe.cpp", "#include \"kernel_operator.h\"\nusing namespace AscendC;\n" + kernel);
}

}  // namespace belay::test
