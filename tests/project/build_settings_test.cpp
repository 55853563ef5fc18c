// What Belay learns of a project from CMake.
#include "base/environment.h"
#include "base/text.h"
#include "project/kernel_build.h"
#include "project/project_files.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Files = std::map<std::string, std::string>;

const std::string kTop = "CMakeLists.txt";
const std::string kHost = "op_host/CMakeLists.txt";
const std::string kKernel = "op_kernel/CMakeLists.txt";
const std::string kOff = "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)\n";
const std::string kUsesFlags = "add_ops_compile_options(ALL OPTIONS ${FLAGS})\n";
const std::string kWhole = "cmake_minimum_required(VERSION 3.16)\nproject(opp)\n";
const std::string kAddsBoth = "add_subdirectory(op_host)\nadd_subdirectory(op_kernel)\n";
const std::string kMsopgen = kWhole +
                             "include(cmake/config.cmake)\ninclude(cmake/func.cmake)\ninclude(cmake/intf.cmake)\n" +
                             "add_subdirectory(framework)\n" + kAddsBoth + "get_system_info(INFO)\ninclude(CPack)\n";
const std::string kTiling = "add_library(cust_optiling SHARED add.cpp ${ASCEND_AUTOGEN_PATH}/op_proto.cc)\n";

std::string presets(const std::string& list) { return R"({"version": 3, "configurePresets": [)" + list + "]}"; }

class Operator {
 public:
  explicit Operator(const Files& files, const std::string& name = "add") : folder("", name) {
    folder.write("../.git", "");
    folder.write("op_host/add.cpp", "OP_ADD(Add);");
    folder.write("op_kernel/add.cpp", "");
    for (const auto& [file, text] : files) folder.write(file, text);
  }

  // Such as "off -DKERNEL | -DHOST", with @ for the folder, and then each assumption after a question mark.
  std::string summary(const std::string& soc = "Ascend910B3") const {
    const auto project = project::open_project(folder.root());
    if (!project) return project.failure().message;
    const project::KernelBuild build = *project::kernel_build(*project, "Add", **arch::find_soc(soc));
    std::string text = build.auto_sync ? "on" : "off";
    for (const std::string& flag : build.flags) text += " " + flag;
    if (!project->host_flags().empty()) text += fmt::format(" | {}", fmt::join(project->host_flags(), " "));
    for (const auto& [place, reason] : build.assumptions)
      text += fmt::format(" ? {}:{} {}", project->display_path(place.file), place.line, reason);
    return replaced(replaced(text, folder.root().native(), "@"), folder.root().parent_path().native(), "@/..");
  }

  std::vector<std::string> sources() const {
    const project::Project project = *project::open_project(folder.root());
    std::vector<std::string> names;
    names.reserve(project.host_files.size());
    for (const project::SourceFile& file : project.host_files) names.push_back(project.display_path(file.path));
    return names;
  }

  Project folder;
};

struct Way {
  std::string name;
  Files files;
  std::string summary;  // or its beginning, if it has an assumption
  std::string soc = "Ascend910B3";
};

void PrintTo(const Way& way, std::ostream* out) { *out << way.name; }

const Way kWays[] = {
    {"Plain", {{kKernel, kOff}}, "off"},
    {"Variable", {{kKernel, "set(S off)\nadd_ops_compile_options(ALL OPTIONS --cce-auto-sync=${S})"}}, "off"},
    {"UnusedVariable", {{kKernel, "set(FLAGS --cce-auto-sync=off)"}}, "on"},
    {"Lists",
     {{kKernel,
       "set(FLAGS -DA -DB)\nlist(APPEND FLAGS --cce-auto-sync=off)\nlist(REMOVE_ITEM FLAGS -DA)\n" + kUsesFlags}},
     "off -DB"},
    {"OneString",
     {{kKernel, "set(FLAGS -g)\nstring(APPEND FLAGS \" -DA=1 --cce-auto-sync=off\")\n" + kUsesFlags}},
     "off -DA=1"},
    {"Include", {{kKernel, "include(flags.cmake)"}, {"op_kernel/flags.cmake", kOff}}, "off"},
    {"Module",
     {{kKernel, "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/m)\ninclude(Ours)"}, {"m/Ours.cmake", kOff}},
     "off"},
    {"Package",
     {{kKernel,
       "find_package(Ours REQUIRED PATHS ${CMAKE_SOURCE_DIR}/m)\nfind_package(Absent REQUIRED)\nfind_package(Python3)"},
      {"m/OursConfig.cmake", kOff}},
     "off"},
    {"Conditions",
     {{kKernel, "if(NO)\n" + kOff + "else()\nadd_ops_compile_options(ALL OPTIONS -DELSE)\nendif()"}},
     "on -DELSE"},
    {"Return", {{kKernel, "return()\n" + kOff}}, "on"},
    {"Loop",
     {{kKernel, "foreach(op Add Sub)\nadd_ops_compile_options(${op} OPTIONS -DIS_${op})\nendforeach()"}},
     "on -DIS_Add"},
    {"Function",
     {{kKernel, "function(f)\nadd_ops_compile_options(ALL OPTIONS ${ARGN})\nendfunction()\nf(-DF)"}},
     "on -DF"},
    {"UncalledFunction", {{kKernel, "function(f)\n" + kOff + "endfunction()"}}, "on"},
    {"Macro", {{kKernel, "macro(m)\n" + kOff + "endmacro()\nm()"}}, "off"},
    {"Evaluated", {{kKernel, "cmake_language(EVAL CODE \"" + kOff + "\")"}}, "off"},
    {"Comments",
     {{kKernel, "# " + kOff + "#[==[ ]]\n" + kOff + "]==]\nadd_ops_compile_options(ALL #[[)]] OPTIONS -DA)"}},
     "on -DA"},
    {"BracketsAndQuotes",
     {{kKernel, R"(add_ops_compile_options(ALL OPTIONS [[-DA="a -b"]] "-DB=\"b\"" -D C -UD))"}},
     R"(on -DA="a -b" -DB="b" -DC -UD)"},
    {"Option", {{kKernel, "option(FAST \"\" ON)\nif(FAST)\n" + kOff + "endif()"}}, "off"},
    {"CacheVariable",
     {{kKernel, "set(FLAGS -DA CACHE STRING \"\")\nset(FLAGS -DB CACHE STRING \"\")\n" + kUsesFlags}},
     "on -DA"},
    {"ReadFromAFile",
     {{kKernel, "file(STRINGS flags.txt FLAGS REGEX \"^-\\\\D?\")\n" + kUsesFlags},
      {"op_kernel/flags.txt", "-DA\nB\n"}},
     "on -DA"},
    {"FromTheTop", {{kTop, kWhole + "set(FLAGS -DTOP)\n" + kAddsBoth}, {kHost, ""}, {kKernel, kUsesFlags}}, "on -DTOP"},
    {"FolderThatTheTopLeavesOut", {{kTop, kWhole + "set(FLAGS -DTOP)"}, {kKernel, kUsesFlags}}, "on -DTOP"},
    {"FromBelow",
     {{kKernel, "add_subdirectory(sub)\n" + kUsesFlags}, {"op_kernel/sub/" + kTop, "set(FLAGS -DUP PARENT_SCOPE)"}},
     "on -DUP"},
    {"Preset",
     {{"CMakePresets.json",
       presets(R"({"name": "base", "hidden": true, "cacheVariables": {"FAST": true}, "environment": {"WIDE": "8"}},
                  {"name": "other"},
                  {"name": "default", "inherits": "base", "cacheVariables": {"FLAGS": "-I${sourceDir}/a;-DB"}})")},
      {kKernel,
       "option(FAST \"\" OFF)\nlist(APPEND FLAGS -DW=$ENV{WIDE})\nif(FAST)\n" + kOff + "endif()\n" + kUsesFlags}},
     "off -I@/a -DB -DW=8"},
    {"OnlyPreset",
     {{"CMakePresets.json",
       "\xEF\xBB\xBF" + presets(R"({"name": "x", "cacheVariables": {"CMAKE_BUILD_TYPE": "Debug"}})")},
      {kKernel, "add_ops_compile_options(ALL OPTIONS $<$<CONFIG:Debug>:-DDEBUG>)"}},
     "on -DDEBUG"},
    {"Expressions",
     {{kKernel,
       "add_ops_compile_options(ALL OPTIONS $<$<CONFIG:Release>:-DR --cce-auto-sync=off> $<$<BOOL:${NO}>:-DNO>)"}},
     "off -DR"},
    {"ItsComputeUnit",
     {{kKernel, "add_ops_compile_options(Add COMPUTE_UNIT Ascend310P Ascend910B1 OPTIONS --cce-auto-sync=off)"}},
     "off"},
    {"AnotherComputeUnit",
     {{kKernel, "add_ops_compile_options(Add COMPUTE_UNIT Ascend910B1 OPTIONS --cce-auto-sync=off)"}},
     "on",
     "Ascend310P3"},
    {"ConditionOnItsUnit",
     {{kKernel, "if(ASCEND_COMPUTE_UNIT STREQUAL ascend310p)\n" + kOff + "endif()"}},
     "off",
     "Ascend310P3"},
    {"ConditionOnAnotherUnit", {{kKernel, "if(ASCEND_COMPUTE_UNIT STREQUAL ascend310p)\n" + kOff + "endif()"}}, "on"},
    {"AnotherOperator", {{kKernel, "add_ops_compile_options(OP_NAME Sub OPTIONS --cce-auto-sync=off -DA)"}}, "on"},
    {"TheLaterWins", {{kKernel, kOff + "add_ops_compile_options(ALL OPTIONS --cce-auto-sync)"}}, "on"},
    {"ItsOwnBeatsAll",
     {{kKernel, "add_ops_compile_options(OP_NAME Add OPTIONS --cce-auto-sync=on -DA=1)\n" + kOff +
                    "add_ops_compile_options(ALL OPTIONS -DA=2)"}},
     "on -DA=2 -DA=1"},
    {"Keyword",
     {{kKernel, "add_kernel_sources(COMPUTE_UNITS ascend910b kirin9030 AUTO_SYNC false OPTIONS -DA)"}},
     "off -DA"},
    {"KeywordForItsUnitWins",
     {{kKernel, "add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC TRUE)\nadd_kernel_sources(AUTO_SYNC False)"}},
     "on"},
    {"KeywordOfAKernelLibrary",
     {{kKernel, "npu_op_kernel_sources(k OP_TYPE Add KERNEL_FILE add.cpp AUTO_SYNC false)"}},
     "off"},
    {"GeneralCommand",
     {{kKernel, "add_compile_options($<$<COMPILE_LANGUAGE:ASC>:--cce-auto-sync=off> -DNOT_THE_KERNELS)"}},
     "off"},
    {"AsWindowsSavesIt",
     {{kKernel, "\xEF\xBB\xBF# \xD7\xA2\xCA\xCD\r\nADD_OPS_COMPILE_OPTIONS (add\r\n OPTIONS --cce-auto-sync=OFF)\r\n"}},
     "off"},
    {"Folders",
     {{kKernel,
       "add_ops_compile_options(ALL OPTIONS -Iinc \"-I${CMAKE_SOURCE_DIR}/../a b\" -isystem ${CMAKE_CURRENT_LIST_DIR}\n"
       "-I${ASCEND_CANN_PACKAGE_PATH}/include -I/usr/local/Ascend/latest/include -I${CMAKE_BINARY_DIR})"}},
     "on -I@/op_kernel/inc -I@/../a b -I@/op_kernel"},

    {"HostTarget",
     {{kHost,
       kTiling +
           "add_library(common INTERFACE)\ntarget_include_directories(common INTERFACE inc)\n"
           "target_compile_definitions(common INTERFACE _GLIBCXX_USE_CXX11_ABI=0 $<$<COMPILE_LANGUAGE:CXX>:LINKED>)\n"
           "target_link_libraries(cust_optiling PRIVATE $<BUILD_INTERFACE:common> register absent::library)\n"
           "target_compile_options(cust_optiling PRIVATE -Wall -DOPTION)\n"
           "add_library(cust_opapi SHARED api.cpp)\ntarget_compile_definitions(cust_opapi PRIVATE API)"}},
     "on | -I@/op_host/inc -DLINKED -DOPTION"},
    {"HostFolder",
     {{kTop,
       kWhole + "add_definitions(-DA)\ninclude_directories(inc)\nset(CMAKE_CXX_FLAGS \"-O2 -DB=1\")\n" + kAddsBoth},
      {kHost,
       "add_library(ours add.cpp)\nset_target_properties(ours PROPERTIES COMPILE_FLAGS "
       "-DC)\nadd_compile_definitions(D)"},
      {kKernel, ""}},
     "on | -I@/inc -DA -DD -DB=1 -DC"},
    {"HostSource",
     {{kHost, kTiling + "set_source_files_properties(add.cpp PROPERTIES COMPILE_DEFINITIONS \"A;__FILE__=a\" "
                        "COMPILE_FLAGS \"-g -DB\")"}},
     "on | -DA -DB"},
    {"HostFolderWithoutTargets", {{kHost, "add_compile_definitions(A)"}}, "on | -DA"},
    {"MsopgenWithoutItsCMakeFolder",
     {{kTop, kMsopgen},
      {kHost, "opbuild(OPS_SRC add.cpp OUT_DIR ${ASCEND_AUTOGEN_PATH})\n" + kTiling},
      {kKernel,
       "if(${ENABLE_BINARY_PACKAGE} AND NOT ${ENABLE_CROSS_COMPILE})\n" + kOff + "endif()\nadd_kernels_compile()"}},
     "off"},
    {"MsopgenWithItsOwnCommands",
     {{kTop, kMsopgen},
      {"cmake/config.cmake", "if(NOT ASCEND_COMPUTE_UNIT)\nmessage(FATAL_ERROR none)\nendif()"},
      {"cmake/func.cmake",
       "function(add_ops_compile_options)\nfile(APPEND ${CMAKE_BINARY_DIR}/options \"${ARGN}\")\nendfunction()\n"
       "function(get_system_info out)\nexecute_process(COMMAND uname OUTPUT_VARIABLE name RESULT_VARIABLE failed)\n"
       "if(failed)\nmessage(FATAL_ERROR failed)\nendif()\nstring(TOLOWER ${name} name)\nendfunction()\n"
       "function(file)\n_file(${ARGV})\nendfunction()"},
      {kHost, kTiling},
      {kKernel, kOff}},
     "off"},
    {"AscPackage",
     {{kTop,
       "cmake_minimum_required(VERSION 3.4)\nfind_package(ASC REQUIRED)\nproject(opp LANGUAGES ASC "
       "CXX)\nnpu_op_package(${vendor_name} TYPE RUN)\n" +
           kAddsBoth},
      {kHost,
       "npu_op_library(t TILING add.cpp)\nnpu_op_library(other ACLNN add.cpp)\n"
       "target_compile_definitions(t PRIVATE T)\ntarget_compile_definitions(other PRIVATE OTHER)"},
      {kKernel, "npu_op_kernel_options(k Add OPTIONS -DK)\nnpu_op_kernel_options(k ALL OPTIONS --cce-auto-sync=off)"}},
     "off -DK | -DT"},
    {"Repository",
     {{"../" + kTop,
       "project(ops)\nset(COMMON ${CMAKE_SOURCE_DIR}/common)\nadd_library(optiling SHARED)\n"
       "add_ops_compile_options(OP_NAME ALL OPTIONS -DALL)\nforeach(op ${ASCEND_OP_NAME} "
       "sub)\nadd_subdirectory(${op})\nendforeach()"},
      {"../sub/" + kTop, "add_kernel_sources(AUTO_SYNC false)"},
      {kTop,
       "target_include_directories(optiling PRIVATE ${CMAKE_SOURCE_DIR}/inc)\nadd_ops_compile_options(OP_NAME Add "
       "OPTIONS -I${COMMON})"}},
     "on -DALL -I@/../common | -I@/../inc"},
    {"UnrelatedProjectAround",
     {{"../" + kTop, "project(other)\nset(FLAGS -DOTHER)\nmessage(FATAL_ERROR no)\n" + kOff}, {kKernel, kUsesFlags}},
     "on"},

    {"UnknownCommand",
     {{kKernel, "add_ops_compile_options(ALL OPTIONS -DA)\nOurs()\n" + kOff}},
     "off -DA ? op_kernel/CMakeLists.txt:2 nothing defines the command Ours"},
    {"MissingInclude",
     {{kKernel, "\ninclude(flags.cmake)\n" + kOff}},
     "off ? op_kernel/CMakeLists.txt:2 CMake reports an error: include could not find"},
    {"FatalError",
     {{kKernel, "message(FATAL_ERROR \"no \" NPU)\n" + kOff}},
     "off ? op_kernel/CMakeLists.txt:1 the project stops with 'no NPU'"},
    {"ErrorAfterAFlag",
     {{kKernel, kOff + "if(a b c)\nendif()"}},
     "off ? op_kernel/CMakeLists.txt:2 CMake reports an error: if given"},
    {"SyntaxErrorElsewhere",
     {{kTop, kWhole + kAddsBoth}, {kHost, "f(\n"}, {kKernel, kOff}},
     "off ? op_host/CMakeLists.txt:1 CMake reports an error: Parse error"},
    {"TooNewACMake",
     {{kTop, "cmake_minimum_required(VERSION 99.0)\nproject(a)"}, {kKernel, kOff}},
     "off ? CMakeLists.txt:1 CMake reports an error: CMake 99.0"},
    {"BrokenPresets",
     {{"CMakePresets.json", "{"}, {kKernel, kOff}},
     "off ? CMakePresets.json:1 CMake cannot use the presets"},
    {"SeveralPresets",
     {{"CMakePresets.json", presets(R"({"name": "a"}, {"name": "b"})")}, {kKernel, ""}},
     "on ? CMakePresets.json:1 no preset is named default, and Belay took a"},
    {"UnsetMode",
     {{kKernel, "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=${MODE})"}},
     "on ? op_kernel/CMakeLists.txt:1 auto-sync is set to ''"},
    {"FlagFromAProgram",
     {{kKernel, "execute_process(COMMAND echo -DA OUTPUT_VARIABLE FLAGS)\n" + kUsesFlags}},
     "on ? op_kernel/CMakeLists.txt:2 belay_not_run holds the answer of a program"},
    {"ConditionOnAProgram",
     {{kKernel,
       "execute_process(COMMAND npu-smi OUTPUT_VARIABLE OUT)\nstring(REGEX MATCH 910 CHIP ${OUT})\nif(CHIP)\n" + kOff +
           "endif()"}},
     "on ? op_kernel/CMakeLists.txt:3 this condition tests the answer of a program"},
    {"HeaderInTheSources",
     {{kKernel, "file(WRITE made.h \"\")"}},
     "on ? op_kernel/CMakeLists.txt:1 the build writes @/op_kernel/made.h"},
    {"BadExpression",
     {{kKernel, "add_ops_compile_options(ALL OPTIONS -DA $<NONE:1>)"}},
     "on -DA ? op_kernel/CMakeLists.txt:1 CMake reports an error"},
    {"HostFlagsForAnotherUnit",
     {{kHost, "add_compile_definitions(ON_${ASCEND_COMPUTE_UNIT})"}},
     "on | -DON_ascend910b ? :0 the host side was built for ascend910b",
     "Ascend310P3"},
};

class SettingFlags : public testing::TestWithParam<Way> {};

TEST_P(SettingFlags, GivesWhatCMakeMakesOfIt) {
  const Way& way = GetParam();
  const Operator op(way.files);
  const std::string summary = op.summary(way.soc);
  EXPECT_EQ(way.summary.find('?') == std::string::npos ? summary : summary.substr(0, way.summary.size()), way.summary)
      << summary;
  EXPECT_EQ(op.summary(way.soc), summary) << "from the cache";
}

INSTANTIATE_TEST_SUITE_P(Way, SettingFlags, testing::ValuesIn(kWays), testing::PrintToStringParamName());

TEST(BuildSettings, AreTheSameInAnyFolder) {
  for (const char* name : {"算子 a -b", "\xCB\xE3\xD7\xD3", "a[1] ${b} \"c\""}) {
    const Operator op(
        {{kHost, "file(GLOB sources *.cpp)\nadd_library(cust_optiling ${sources})\ninclude_directories(inc)"},
         {"op_host/old/add.cpp", ""},
         {kKernel, "if(EXISTS ${CMAKE_SOURCE_DIR}/fast)\n" + kOff + "endif()\n" +
                       "add_ops_compile_options(ALL OPTIONS \"-g -I${CMAKE_SOURCE_DIR}/inc\")"}},
        name);
    EXPECT_EQ(op.summary(), "on -I@/inc | -I@/op_host/inc");
    EXPECT_THAT(op.sources(), ElementsAre("op_host/add.cpp"));
    op.folder.write("fast", "");
    EXPECT_EQ(op.summary(), "off -I@/inc | -I@/op_host/inc");
  }
  EXPECT_THAT(Operator({{kKernel, kOff}}, "a;b").summary(),
              HasSubstr("off ? op_kernel/CMakeLists.txt:1 the project's path has"));
}

TEST(BuildSettings, FollowAllThatCMakeReads) {
  const Operator op({{kKernel, R"(include(a.cmake)
include(optional.cmake OPTIONAL)
file(GLOB parts parts/*.cmake)
file(GLOB_RECURSE deep deep/*.cmake)
foreach(part ${parts} ${deep})
  include(${part})
endforeach()
file(READ number.txt number)
if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/../a/b)
  list(APPEND FLAGS -DFOLDER)
endif()
add_ops_compile_options(ALL OPTIONS ${FLAGS} -DN=${number} $ENV{BELAY_TEST_FLAG}))"},
                     {"op_kernel/a.cmake", ""},
                     {"op_kernel/number.txt", "1"}});
  EXPECT_EQ(op.summary(), "on -DN=1");
  const auto adds = [](const std::string& flag) { return fmt::format("list(APPEND FLAGS {})", flag); };
  const std::array<std::string, 3> changes[] = {
      {"op_kernel/a.cmake", adds("-DA"), "-DA"},
      {"op_kernel/optional.cmake", adds("-DOPTIONAL"), "-DOPTIONAL"},
      {"op_kernel/parts/p.cmake", adds("-DPART"), "-DPART"},
      {"op_kernel/deep/er/d.cmake", adds("-DDEEP"), "-DDEEP"},
      {"op_kernel/number.txt", "2", "-DN=2"},
      {"a/b/c", "", "-DFOLDER"},
      {kTop, kOff, "off"},
      {"CMakePresets.json", R"({"version": 4, "include": ["more.json"]})", "?"},
      {"more.json", presets(R"({"name": "default", "cacheVariables": {"FLAGS": "-DPRESET"}})"), "-DPRESET"},
      {"../" + kTop, "project(ops)\nadd_ops_compile_options(ALL OPTIONS -DAROUND)\nadd_subdirectory(add)", "-DAROUND"}};
  for (const auto& [file, text, sign] : changes) {
    op.folder.write(file, text);
    EXPECT_THAT(op.summary(), HasSubstr(sign));
  }
  setenv("BELAY_TEST_FLAG", "-DOUTSIDE", 1);
  EXPECT_THAT(op.summary(), HasSubstr("-DOUTSIDE"));
  unsetenv("BELAY_TEST_FLAG");

  const std::set<fs::path> files = project::files_of(*project::open_project(op.folder.root()));
  for (const char* name : {"../CMakeLists.txt", "op_kernel/deep/er/d.cmake", "op_kernel/number.txt", "a/b"})
    EXPECT_TRUE(files.contains((op.folder.root() / name).lexically_normal())) << name;
}

TEST(BuildSettings, ListTheHostsSources) {
  const Operator op(
      {{kHost, "aux_source_directory(. sources)\nadd_library(cust_optiling ${sources} $<1:../shared.cpp>)"},
       {"shared.cpp", ""},
       {"op_host/._add.cpp", ""},
       {"op_host/old/add.cpp", "OP_ADD(Add);"}});
  EXPECT_THAT(op.sources(), ElementsAre("op_host/add.cpp", "shared.cpp"));
  op.folder.write("op_host/new.cpp", "");
  EXPECT_THAT(op.sources(), ElementsAre("op_host/add.cpp", "op_host/new.cpp", "shared.cpp"));
}

TEST(BuildSettings, WriteNothingOutsideAndRunNothing) {
  const Operator op({{"keep/file", "kept"},
                     {kKernel, R"(set(top ${CMAKE_SOURCE_DIR})
execute_process(COMMAND ${CMAKE_COMMAND} -E touch ${top}/ran OUTPUT_FILE ${top}/printed)
exec_program(touch ARGS ${top}/ran)
file(DOWNLOAD file://${top}/keep/file ${CMAKE_BINARY_DIR}/fetched STATUS status)
file(UPLOAD ${top}/keep/file file://${top}/sent)
list(GET status 0 failed)
if(failed OR EXISTS ${CMAKE_BINARY_DIR}/fetched)
  message(FATAL_ERROR download)
endif()
include(FetchContent)
FetchContent_Declare(Json URL ${top}/keep/file SOURCE_DIR ${top}/json)
FetchContent_MakeAvailable(Json)
include(ExternalProject)
ExternalProject_Add(other URL ${top}/keep/file PREFIX ${top}/other)
file(WRITE relative.txt a)
file(APPEND ${top}/keep/file a)
file(TOUCH ${CMAKE_BINARY_DIR}/a ${top}/touched)
file(MAKE_DIRECTORY ${top}/made)
make_directory(${top}/made)
file(COPY ${top}/keep DESTINATION ${top}/copied)
file(RENAME ${top}/keep/file ${CMAKE_BINARY_DIR}/moved)
file(REMOVE_RECURSE ${top}/keep)
file(LOCK ${top} DIRECTORY)
file(GENERATE OUTPUT ${top}/generated CONTENT a)
file(CONFIGURE OUTPUT ${top}/configured CONTENT a)
configure_file(${top}/keep/file ${top}/configured)
file(COPY ${top}/link DESTINATION ${CMAKE_BINARY_DIR})
file(WRITE ${CMAKE_BINARY_DIR}/link/through a)
add_subdirectory(${top}/sub ${top}/built)
add_library(a INTERFACE)
export(TARGETS a FILE ${top}/exported.cmake)
set(CPACK_OUTPUT_CONFIG_FILE ${top}/packed)
include(CPack))"},
                     {"sub/" + kTop, kOff}});
  fs::create_directory_symlink(op.folder.root() / "keep", op.folder.root() / "link");
  const auto tree = [&] {
    std::map<fs::path, int64_t> times;
    for (const fs::path& path : fs::recursive_directory_iterator(op.folder.root().parent_path()))
      times[path] = cache::changed_at_ns(path);
    return times;
  };
  const auto before = tree();
  EXPECT_EQ(op.summary(), "off");
  EXPECT_EQ(tree(), before);
}

TEST(BuildSettings, RunCMakeOnceAndOnlyForAProjectThatHasItsFiles) {
  const Operator op(
      Files{{"../bin/cmake", "#!/bin/sh\necho >>\"$0.runs\"\nPATH=${PATH#*:} exec " BELAY_CMAKE " \"$@\""}});
  fs::permissions(op.folder.scratch("bin/cmake"), fs::perms::owner_all);
  const std::string path = environment("PATH");
  setenv("PATH", (op.folder.scratch("bin:") + path).c_str(), 1);
  EXPECT_EQ(op.summary(), "on");
  op.folder.write(kKernel, kOff);
  EXPECT_EQ(op.summary(), "off");
  op.folder.write("op_kernel/add.cpp", "// edited");
  EXPECT_EQ(op.summary(), "off");
  EXPECT_EQ(op.folder.read("../bin/cmake.runs"), "\n");

  setenv("PATH", op.folder.root().c_str(), 1);
  EXPECT_THAT(op.summary(), HasSubstr("on ? op_kernel/CMakeLists.txt:1 the program cmake is not installed"));
  setenv("PATH", path.c_str(), 1);
}

TEST(ProjectBuild, DecidesWhatIsCheckedAndIsInTheReport) {
  const Project project;
  Probe{.kernel = "#error not the file that the build names\n__global__ __aicore__ void probe() {}"}.write_to(project);
  project.write("op_kernel/new/entry.cpp", R"(#include "kernel_operator.h"
#include "config.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 32);
  Duplicate(buffer.Get<float>(), VALUE, 8);
  *(__gm__ float*)y = buffer.Get<float>().GetValue(0);
})");
  project.write("op_kernel/config.h.in", "#define VALUE @VALUE@\n");
  const std::string script = R"(set(VALUE 2.0f)
configure_file(config.h.in config.h)
npu_op_kernel_sources(k OP_TYPE Probe KERNEL_DIR ./new KERNEL_FILE entry.cpp)
npu_op_kernel_options(k ALL OPTIONS -I${CMAKE_CURRENT_BINARY_DIR})
)";
  const std::string arguments = "--input x=float32:1 --expect y=0*x+2";
  project.write(kKernel, script);
  const Answer synchronised = project.run(arguments);
  EXPECT_THAT(synchronised.rules(), ElementsAre()) << synchronised.json;
  EXPECT_EQ(synchronised.at("/auto_sync"), R"({"on":true,"origin":"default"})");

  project.write(kKernel, script + kOff);
  const Answer racing = project.run(arguments);
  EXPECT_THAT(racing.rules(), ElementsAre("pipe-race"));
  EXPECT_EQ(racing.at("/auto_sync"), R"({"on":false,"origin":"op_kernel/CMakeLists.txt:5"})");
  EXPECT_THAT(belay({"profile", project.root(), "--input=x=float32:1"}).output,
              HasSubstr("auto-sync: off (op_kernel/CMakeLists.txt:5)"));
  EXPECT_THAT(belay({"tune", project.root(), "--input=x=float32:1", "--vary=count=1", "--auto-sync=on"}).output,
              HasSubstr("auto-sync: on (--auto-sync)"));

  project.write(kKernel, script + "ours()");
  const Answer assumed = project.run(arguments);
  EXPECT_EQ(assumed.status, 0);
  EXPECT_THAT(assumed.rules(), ElementsAre("build-assumed?"));
  EXPECT_THAT(assumed.findings.at(0).message, HasSubstr("assumes auto-sync on"));
  EXPECT_EQ(assumed.at("/auto_sync/origin"), R"("assumed")");
  EXPECT_EQ(project.run(arguments + " --strict").status, 1);

  project.write(kKernel, "ours()");
  EXPECT_THAT(project.run(arguments).error, HasSubstr("CMakeLists.txt:1: nothing defines the command ours"));
}

}  // namespace
}  // namespace belay::test
